"""Input past each stated limit, and the worst just within it, under caps on memory and CPU time."""

import json
import os
import resource
import subprocess
import sys

from benchmarks.stress import processes
from benchmarks.stress.world import Session, fact, world
from tideover.base.home import home

MEGABYTES, SECONDS = 512, 15
_MB = 1 << 20
_ALIASES = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))
#: A number stands for so many zero bytes, which take no room on the disk.
_REFUSED = {
    "huge.md": 4096 * _MB,
    "long.md": "- A line.\n" * 20_000,
    "lists.md": "".join(f"{'  ' * depth}- deeper\n" for depth in range(900)),
    "quotes.md": ">" * 900_000,
    "nested.mdc": f"---\nglobs: {'[' * 15_000}\n---\nA rule.",
    "aliases.mdc": f"---\n{_ALIASES}---\nA rule.",
    "huge.jsonl": 4096 * _MB,
    "wide.jsonl": json.dumps({"text": "word " * _MB}),
    "nested.jsonl": f'{{"text": "A rule.", "a": {"[" * 30_000}{"]" * 30_000}}}',
}
_AWKWARD = {
    "brackets.md": "[" * 900_000,
    "stars.md": "*a " * 300_000,
    "ticks.md": "".join("`" * n + " " for n in range(1, 1300)),
    "comments.md": "<!-- " * 180_000,
    "globs.mdc": f"---\nglobs: {'{a,b}' * 60}\n---\nIndent with tabs.",
}


def run(tally, random, quick):
    for part in (_payloads, _transcripts, _rules_files, _vault):
        with world() as here:
            part(here, tally, random, quick)
            processes.all_ended()


def _capped(here, tally, what, *command, data=b""):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (MEGABYTES * _MB,) * 2)
        resource.setrlimit(resource.RLIMIT_CPU, (SECONDS,) * 2)

    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run(command, cwd=here.repo, input=data, capture_output=True, preexec_fn=cap)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    tally.count("inputs")
    tally.most("seconds of CPU for the dearest", round(sum(after[:2]) - sum(before[:2]), 1))
    said = done.stderr.decode() + "".join(here.faults())
    is_clean = done.returncode in (0, 1) and "Error at" not in said
    tally.count("hooks that gave up at their deadline, as on a busy machine", "gave up" in said)
    tally.unless(is_clean, "that passed a cap or met a bug", (what, done.returncode, said[-200:]))
    for path in here.home.glob(".tideover/faults.log*"):
        path.unlink()
    return done


def _command(here, tally, what, *arguments):
    return _capped(here, tally, what, sys.executable, "-m", "tideover", *arguments)


def _write(path, content):
    path.write_text(content if isinstance(content, str) else "")
    if isinstance(content, int):
        os.truncate(path, content)
    return path


def _payloads(here, tally, random, quick):
    session = Session(here, tally, "one")
    session.turn(fact(random)[1])
    processes.all_ended()
    long = (2 if quick else 60) * _MB
    tool = {"tool_name": "Bash", "tool_input": {"command": "a 'b' " * (long // 6)}}
    inputs = {
        "too long": b" " * (200 * _MB),
        "too deep": b"[" * long,
        "a long prompt": session.payload("UserPromptSubmit", prompt="word " * (long // 5)),
        "a long word": session.payload("UserPromptSubmit", prompt="a" * long),
        "unclosed tags": session.payload("UserPromptSubmit", prompt="<skill " * (long // 7)),
        "a long command": session.payload("PostToolUse", **tool),
    }
    for what, data in inputs.items():
        data = data if isinstance(data, bytes) else json.dumps(data).encode()
        done = _capped(here, tally, what, home("bin", "tideover-hook"), "claude", data=data)
        tally.unless(not done.returncode and not done.stderr, "hooks that failed the agent", what)


def _transcripts(here, tally, random, quick):
    long, names = (2 if quick else 30) * _MB, []
    pasted = "2026-01-05 12:00:01 INFO worker=7 took 12 ms, key id 4f1c\n"
    ways = {
        "a line that is too long": lambda log: os.truncate(log.path, 1024 * _MB) or log.raw(b"\n"),
        "a line that is too deep": lambda log: log.raw(b"[" * long + b"\n"),
        "a long paste": lambda log: log.user(pasted * (long // (len(pasted) + 1))),
        "a long word": lambda log: log.user("a" * long),
    }
    for number, (what, spoil) in enumerate(ways.items()):
        log, (name, text) = Session(here, tally, f"s{number}").log, fact(random)
        spoil(log.exchange("Hello.", "Hello."))
        _command(here, tally, what, "ingest", log.exchange(text, "Noted."))
        names.append(name)
    here.check_facts(tally, names)


def _rules_files(here, tally, random, quick):
    for name, content in [*_REFUSED.items(), *_AWKWARD.items()][:: 4 if quick else 1]:
        done = _command(here, tally, name, "import", _write(here.repo / name, content))
        is_named = done.returncode == 1 and name.encode() in done.stderr
        tally.unless(is_named or name in _AWKWARD, "not refused by name", (name, done))


def _vault(here, tally, random, quick):
    name, text = fact(random)
    _command(here, tally, "a new vault", "vault", "init")
    notes, logs = here.repo / ".tideover" / "Rules", here.repo / ".tideover" / ".tideover-changes"
    notes.mkdir(exist_ok=True)
    _write(notes / "sound.md", text)
    for number, content in enumerate([*_REFUSED.values(), *_AWKWARD.values()]):
        _write(notes / f"{number}.md", content if isinstance(content, int) else content[:60_000])
        _write(logs / f"{number:020}.00000000.json", content)
    _command(here, tally, "a vault of all those files", "sync")
    here.check_facts(tally, [name])
