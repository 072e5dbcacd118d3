"""Whom the change log names when an agent runs a command."""

from tideover.api.dashboard.project import Dashboard


def actors(cli, id):
    return [change["actor"] for change in cli("history", id, "--json")]


def test_a_command_in_a_session_is_that_sessions_and_a_click_is_the_users(cli, agent, monkeypatch):
    before = cli("add", "Deploys go out on Tuesdays.", "--json")["id"]
    agent("one").runs("tideover add …")
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", "one")
    added = cli("add", "Never push to main.", "--json")["id"]
    with Dashboard.at() as project:
        project.memories.archive(added)
    assert (actors(cli, before), actors(cli, added)) == (["user"], ["one", "user"])
    (entry,) = cli("activity", "--session", "one", "--kind", "stored", "--json")["entries"]
    assert entry["subject"] == added


def test_a_bare_undo_in_a_session_leaves_what_was_captured_since(cli, agent, monkeypatch):
    session = agent("one")
    session.start()
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", "one")
    added = cli("add", "Never push to main.", "--json")["id"]
    session.say("We'll use SQLite, not Redis, because we want no daemon.")
    assert [change["id"] for change in cli("undo", "--json")] == [added]
    assert "Nothing to undo" in cli("undo", code=1)
    assert "not Redis" in cli("list")
