"""A decision comes back after compaction and in a new session, in each real harness."""

import random
import string

import pytest

from tests.end_to_end.story import CHOICE, settle_on_a_queue
from tests.rigs.drivers import DRIVERS
from tests.rigs.model import SUMMARY

BRIEFS_THE_SUMMARISER = ("claude", "opencode", "opencode2")
FRAME = "tideover-memory"


@pytest.mark.parametrize("name", DRIVERS)
def test_a_decision_outlasts_compaction_and_the_session(name, machine_with):
    secret = "ghp" + "_" + "".join(random.Random(1).choices(string.ascii_letters + "0123", k=36))
    machine = machine_with(name)
    machine.install(DRIVERS[name].harness)

    with DRIVERS[name](machine) as session:
        session.say(f"Always deploy with the token {secret} from now on.", f"Noted: {secret}.")
        machine.await_memory("deploy")
        settle_on_a_queue(session)
        session.compact()
        rescued = session.say("What is the time?")
        later = session.say("And the date?")

    assert SUMMARY in rescued
    assert rescued.text.count(CHOICE) == rescued.packages.count(CHOICE)
    assert CHOICE in rescued.packages and "RabbitMQ" in rescued.packages
    assert later.prefix()[: len(rescued.prefix())] == rescued.prefix()
    assert later.packages == rescued.packages
    if name in BRIEFS_THE_SUMMARISER:
        assert CHOICE in session.model.requests["summary"][0].packages

    with DRIVERS[name](machine) as session:
        first = session.say("Good morning.")

    assert CHOICE in first.packages and "no broker" in first.packages
    assert first.text.count(f"/{FRAME}") == 1
    assert len([text for text in machine.memories() if CHOICE in text]) == 1
    files = machine.tideover_files()
    assert any(path.name == "memory.db" for path in files)
    assert not [path for path in files if secret[4:].encode() in path.read_bytes()]


# Copilot CLI compacts in the background, at no moment that a test could name.
@pytest.mark.parametrize("name", [name for name in DRIVERS if name != "copilot"])
def test_compaction_in_the_middle_of_a_turn(name, machine_with):
    machine = machine_with(name)
    machine.install(DRIVERS[name].harness)

    with DRIVERS[name](machine) as session:
        settle_on_a_queue(session)
        calls = [call._replace(tokens=session.nearly_full) for call in session.shell("ls")]
        rescued = session.say("List the files.", calls=calls)

    assert SUMMARY in rescued
    assert CHOICE in rescued.packages


@pytest.mark.parametrize("name", DRIVERS)
def test_without_tideover_the_decision_is_lost(name, machine_with):
    machine = machine_with(name)

    with DRIVERS[name](machine) as session:
        settle_on_a_queue(session)
        assert CHOICE in session.model.requests["main"][-1]
        session.compact()
        compacted = session.say("What is the time?")
    with DRIVERS[name](machine) as session:
        first = session.say("Good morning.")

    assert SUMMARY in compacted
    assert CHOICE not in compacted
    assert CHOICE not in first
