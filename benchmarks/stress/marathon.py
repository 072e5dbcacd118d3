"""Hundreds of turns over many sessions leave no process, no litter and no growing log."""

import subprocess
from pathlib import Path

from benchmarks.stress import processes
from benchmarks.stress.world import HARNESSES, Session, fact, world
from tideover.base import faults
from tideover.base.home import home

_TURNS_A_SESSION = 5
#: Each session leaves a note of what it was given, that note's lock, and a sign of life.
#: One that ends in good order also leaves an empty mark of that.
_FILES_A_SESSION = 3
_FIXED_FILES = 10


def run(tally, random, quick):
    sessions, names = 2 if quick else 100, []
    with world() as here:
        for number in range(sessions):
            session = Session(here, tally, f"s{number}", HARNESSES[number % 3])
            session.start()
            for turn in range(_TURNS_A_SESSION):
                name, text = fact(random)
                names += [name] * (not turn)
                session.turn("Run the tests again." if turn else text, f"Done with {name[::-1]}.")
                tally.count("turns")
            if number % 2:  # the others are killed
                session.compact()
                session.hook("SessionEnd")
        tally.unless(processes.all_ended(), "processes left running", "after five minutes")
        here.check_facts(tally, names)
        tally.none("faults logged", here.faults())
        _check_what_is_left(here, tally, sessions)


def _check_what_is_left(here, tally, sessions):
    status = ["git", "-C", here.repo, "status", "--porcelain", "--ignored"]
    tally.none("files in the work tree", subprocess.check_output(status).splitlines())
    tally.none("drafts left behind", here.drafts())
    tally.none("transcripts still waiting", [*Path(here.repository.state).glob("backlog/*")])
    state = [path for path in Path(home("state")).rglob("*") if path.is_file()]
    tally.count("files of state", len(state))
    tally.count("KB of state", sum(path.stat().st_size for path in state) // 1024)
    tally.count("KB of store", here.store.stat().st_size // 1024)
    most = _FILES_A_SESSION * sessions + sessions // 2 + _FIXED_FILES
    tally.unless(len(state) <= most, "bounds passed", f"{len(state)} files of state")
    for _ in range(5000):
        faults.record("a stress run", OSError(5, "", "a path"))
    logged = sum(path.stat().st_size for path in Path(home()).glob("faults.log*"))
    tally.count("KB of log after 5,000 faults", logged // 1024)
    tally.unless(logged <= 2 * faults.LOG_BYTES + 1024, "bounds passed", f"{logged} bytes of log")
