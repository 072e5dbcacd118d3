"""A scratch machine: a home, a repository, and stand-ins for sessions that call the real hooks."""

import contextlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from unittest import mock

import apsw

import tideover
from tests.rigs.transcripts import BUILDERS
from tideover.base import faults
from tideover.base.home import home
from tideover.base.repository import find
from tideover.install import launchers

HARNESSES = ("claude", "codex", "gemini")
_TOOLS = ("sh", "git", "grep", "mount", "umount", "strace", "ip")
_GEMINI_EVENTS = {
    "UserPromptSubmit": "BeforeAgent",
    "PostToolUse": "AfterTool",
    "Stop": "AfterAgent",
    "PreCompact": "PreCompress",
}
_THINGS = ("invoices", "avatars", "webhooks", "exports", "reports", "receipts", "uploads")


def made_up_name(random):
    return "".join(random.choice("bdfgklmnprstvz") + random.choice("aeiou") for _ in range(5))


def fact(random):
    """Return a name, and a statement about it that neither repeats nor reverses any other."""
    name, other = made_up_name(random), made_up_name(random)
    return name, f"Remember that {name} sends its {random.choice(_THINGS)} through {other}."


class World:
    def __init__(self, folder):
        self.folder = folder
        self.home, self.repo = folder / "home", folder / "repo"
        self.home.mkdir()
        (self.home / ".gitconfig").write_text("[user]\nname = Stress\nemail = stress@example.com\n")
        self.git("init", "--quiet", "--initial-branch=main", self.repo)
        self.git("-C", self.repo, "commit", "--quiet", "--allow-empty", "--message=Begin")
        self.repository = find(self.repo)
        self.store = Path(self.repository.folder, "memory.db")
        launchers.write()

    def git(self, *arguments):
        subprocess.run(["git", *arguments], check=True, capture_output=True)

    def work_tree(self, name):
        self.git("-C", self.repo, "worktree", "add", "--quiet", "-b", name, self.folder / name)
        return self.folder / name

    def command(self, *arguments):
        command = [sys.executable, "-m", "tideover", *arguments]
        return subprocess.run(command, cwd=self.repo, capture_output=True, text=True)

    def open(self):
        return tideover.open(self.repo)

    def rows(self, sql, store=None):
        path = store or self.store
        if not path.exists():
            return []
        with contextlib.closing(apsw.Connection(str(path))) as db:
            return db.execute(sql).fetchall()

    def stores(self):
        return [self.store, Path(home("user", "memory.db"))]

    def unsound_stores(self):
        checked = {path: self.rows("PRAGMA integrity_check", path) for path in self.stores()}
        return [(path, rows) for path, rows in checked.items() if rows not in ([], [("ok",)])]

    def check_facts(self, tally, names):
        """Each name must be in one memory, which was said once."""
        stored = self.rows("SELECT text, confirmations FROM memories WHERE status = 'active'")
        times = {name: sum(1 + n for text, n in stored if name in text.lower()) for name in names}
        tally.none("memories lost", [name for name, n in times.items() if not n])
        tally.none("memories doubled", [name for name, n in times.items() if n > 1])
        tally.none("stores that fail SQLite's integrity check", self.unsound_stores())

    def faults(self):
        return [f"{fault.during}: {fault.cause}" for fault in faults.recent()]

    def files(self):
        return [path for path in self.folder.rglob("*") if path.is_file()]

    def drafts(self):
        endings = (".tmp", ".new", "draft.db", "-journal")
        return [path for path in self.files() if path.name.endswith(endings)]


@contextlib.contextmanager
def world(*, megabytes=0):
    """With `megabytes`, it lies on a disk of its own of that size."""
    with tempfile.TemporaryDirectory() as scratch, contextlib.ExitStack() as stack:
        folder, tools = Path(scratch, "world").resolve(), Path(scratch, "tools")
        folder.mkdir(), tools.mkdir()
        for name in filter(shutil.which, _TOOLS):  # and no coding agent
            (tools / name).symlink_to(shutil.which(name))
        environment = {"HOME": str(folder / "home"), "PATH": str(tools), "OMP_NUM_THREADS": "1"}
        environment["TIDEOVER_MODEL"] = os.environ.get("TIDEOVER_MODEL", "none")
        stack.enter_context(mock.patch.dict(os.environ, environment, clear=True))
        if megabytes:
            mount = ["mount", "-t", "tmpfs", "-o", f"size={megabytes}m", "stress", folder]
            subprocess.run(mount, check=True)
            stack.callback(subprocess.run, ["umount", "--lazy", folder], check=True)
        yield World(folder)


class Session:
    def __init__(self, world, tally, name, harness="claude", cwd=None):
        self.name, self.harness, self.cwd = name, harness, cwd or world.repo
        # Beside the world, so that the agent can go on writing when that is full or read-only.
        path = world.folder.parent / "transcripts" / f"{name}.jsonl"
        self.log = BUILDERS[harness](path, session=name, cwd=self.cwd, at=time.time() - 1)
        #: What each hook is run under, if anything.
        self.wrapper = []
        self._tally = tally

    def payload(self, event, **fields):
        event = _GEMINI_EVENTS.get(event, event) if self.harness == "gemini" else event
        common = {"session_id": self.name, "cwd": str(self.cwd), "transcript_path": str(self.log)}
        return {"hook_event_name": event, **common, **fields}

    def hook(self, event, **fields):
        return self.send(self.payload(event, **fields))

    def send(self, payload):
        """Run a hook, check that the agent can go on, and return what it printed."""
        command = [*self.wrapper, home("bin", "tideover-hook"), self.harness]
        done = subprocess.run(command, input=json.dumps(payload).encode(), capture_output=True)
        output = done.stdout.decode()
        is_brief = payload.get("hook_event_name") == "PreCompact"
        is_valid = is_brief or isinstance(json.loads(output or "{}"), dict)
        self._tally.count("hooks run")
        sound = is_valid and not done.returncode and not done.stderr
        self._tally.unless(sound, "hooks that failed the agent", done)
        return output

    def start(self):
        if self.harness == "gemini":  # its first prompt is its start
            return self.hook("UserPromptSubmit", prompt="Hello.")
        return self.hook("SessionStart", source="startup")

    def write(self, *texts):
        self.log.at = time.time() - 1
        for number, text in enumerate(texts):
            (self.log.assistant if number % 2 else self.log.user)(text)
            self.log.at -= 0.999

    def turn(self, text, reply="Noted."):
        """Return how long the prompt hook took."""
        began = time.monotonic()
        self.hook("UserPromptSubmit", prompt=text)
        seconds = time.monotonic() - began
        self.write(text, reply)
        tool = "run_shell_command" if self.harness == "gemini" else "Bash"
        self.hook("PostToolUse", tool_name=tool, tool_input={"command": "make test"})
        self.hook("Stop", last_assistant_message=reply)
        return seconds

    def compact(self):
        self.hook("PreCompact", trigger="manual")
        return self.hook("SessionStart", source="compact")
