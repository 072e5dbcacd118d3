"""Many sessions of mixed harnesses and work trees, while readers, upkeep and sync run."""

import os
import statistics
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from random import Random
from unittest import mock

import tideover
from benchmarks.stress import processes
from benchmarks.stress.world import HARNESSES, Session, fact, world
from tests.server.rig import Server

_THINKING_SECONDS = 24
_BYSTANDERS = {
    "reads": ("search", "invoices", "--json"),
    "rounds of upkeep": ("upkeep",),
    "syncs": ("sync",),
}


def run(tally, random, quick):
    sessions, turns, thinking = (6, 2, 0) if quick else (16, 12, _THINKING_SECONDS)
    with world() as here, _server(here) as server:
        with here.open() as project:
            project.team.login(server.url, token=(token := server.join(server.owners_link(), "Al")))
            project.team.link(project="crowd", share_all=True)
            project.vault.init(here.folder / "vault", share_all=True)
        trees = [here.repo, *(here.work_tree(f"tree{n}") for n in range(3))]
        crowd = [
            Session(here, tally, f"s{n}", HARNESSES[n % 3], trees[n % 4]) for n in range(sessions)
        ]
        over, prompts, bare = threading.Event(), [], []
        with ThreadPoolExecutor(sessions + len(_BYSTANDERS)) as pool:
            beside = [pool.submit(_repeat, here, tally, name, over) for name in _BYSTANDERS]
            talks = [
                pool.submit(_talk, each, Random(random.random()), turns, thinking, prompts, bare)
                for each in crowd
            ]
            try:
                names = [name for talk in talks for name in talk.result()]
            finally:
                over.set()
            for each in beside:
                each.result()
        tally.unless(processes.all_ended(), "processes left running", "after five minutes")
        tally.count("sessions", sessions)
        tally.count("memories stated", len(names))
        here.check_facts(tally, names)
        ((journalled,),) = here.rows("SELECT count(*) FROM turns")
        tally.unless(
            journalled == 2 * len(names), "journals with turns lost or doubled", journalled
        )
        notes = [path.read_text().lower() for path in (here.folder / "vault").rglob("*.md")]
        wrong = [name for name in names if sum(name in note for note in notes) != 1]
        tally.none("memories without exactly one note in the vault", wrong)
        tally.none("memories that a teammate lacks", _not_passed_on(here, server, token, names))
        tally.none('faults logged, such as "database is locked"', here.faults())
        if not quick:
            tally.count("prompt hook: median, ms", round(statistics.median(prompts) * 1000))
            tally.count("prompt hook: p99 over median", _spread(prompts))
            tally.count("bare Python under the same load: p99 over median", _spread(bare))


def _server(here):
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    return Server(f"sqlite:///{here.folder / 'server' / 'server.db'}")


def _not_passed_on(here, server, token, names):
    here.git("init", here.folder / "teammate")
    with (
        mock.patch.dict(os.environ, TIDEOVER_HOME=str(here.folder / "teammate's home")),
        tideover.open(here.folder / "teammate") as project,
    ):
        project.team.login(server.url, token=token)
        project.team.link(project="crowd")
        theirs = [memory.text.lower() for memory in project.memories.list()]
    return [name for name in names if sum(name in text for text in theirs) != 1]


def _talk(session, random, turns, thinking, prompts, bare):
    names = []
    session.start()
    for _ in range(turns):
        time.sleep(random.uniform(0, thinking))
        began = time.monotonic()
        subprocess.run([sys.executable, "-I", "-c", "pass"], check=True)
        bare.append(time.monotonic() - began)
        name, text = fact(random)
        prompts.append(session.turn(text, f"Noted, for {name[::-1]}."))
        names.append(name)
        if random.random() < 0.1:
            session.compact()
    session.hook("SessionEnd")
    return names


def _repeat(here, tally, name, over):
    while True:
        done = here.command(*_BYSTANDERS[name])
        tally.count(name)
        tally.unless(not done.returncode, "commands that failed", done.stderr)
        if over.wait(3):
            return


def _spread(seconds):
    return round(statistics.quantiles(seconds, n=100)[-1] / statistics.median(seconds), 1)
