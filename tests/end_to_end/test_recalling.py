"""Within a session of each real harness: recall, the guard, subagents and the MCP tools."""

import itertools
import json

import pytest

from tests.rigs.drivers import DRIVERS

RULE = "Never commit directly to the main branch."
DECISION = "Use httpx, not requests, because we need async."
FACT = "The staging invoices are exported by the nightly ledger job."
#: Too long for a small start package, so that it can come only when a prompt calls for it.
LONG_FACT = FACT + " It writes them to " + ", ".join(f"shard {n}" for n in range(30)) + "."
HAS_NO_SUBAGENTS = ("pi",)


@pytest.mark.parametrize("name", DRIVERS)
def test_memories_arrive_when_they_matter(name, machine_with):
    machine = machine_with(name)
    machine.install(DRIVERS[name].harness)
    machine.tideover("add", RULE, "--kind", "rule")
    machine.tideover("add", DECISION, "--kind", "decision")
    machine.tideover("add", LONG_FACT, "--kind", "fact")
    (machine.repo / ".git/tideover/settings.toml").write_text("start_budget = 130\n")

    with DRIVERS[name](machine) as session:
        first = session.say("Good morning.")
        assert RULE in first.packages
        assert FACT not in first

        unrelated = session.say("What is the time?")
        assert unrelated.packages == first.packages

        asked = session.say("Which job exports the staging invoices?")
        assert FACT in asked.packages

        harmless = session.say("List the files.", calls=session.shell("ls"))
        assert harmless.packages == asked.packages

        guarded = session.say("Write it.", calls=session.write("fetch.py", "import requests"))
        assert (machine.repo / "fetch.py").exists()
        assert "because we need async" in guarded.packages.removeprefix(harmless.packages)

        again = session.say("Once more.", calls=session.write("other.py", "import requests"))
        assert again.packages == guarded.packages

        if name not in HAS_NO_SUBAGENTS:
            session.say("Hand it to another agent.", calls=session.delegate())
            assert RULE in session.model.requests["subagent"][0].packages

    requests = [request.prefix() for request in session.model.requests["main"]]
    for earlier, later in itertools.pairwise(requests):
        assert later[: len(earlier)] == earlier


@pytest.mark.parametrize("name", DRIVERS)
def test_the_agent_uses_the_tools_without_being_asked_to_approve(name, machine_with):
    machine = machine_with(name)
    machine.install(DRIVERS[name].harness)

    with DRIVERS[name](machine) as session:
        session.await_tools()
        session.say("Note it down.", calls=session.mcp("remember", {"text": FACT}))
        found = session.say("Look it up.", calls=session.mcp("search", {"query": "ledger"}))

    assert [text for text in machine.memories() if FACT in text]
    assert FACT in json.dumps(found.messages[-2:])
