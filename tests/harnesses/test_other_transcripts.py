"""What is peculiar to the transcripts of OpenCode, Pi, Copilot CLI and Cursor."""

import pytest

from tests.harnesses.reading import Reading
from tests.rigs.other_transcripts import CopilotLog, CursorLog, OpenCode2Log, OpenCodeLog, PiLog
from tideover.base.errors import InvalidInputError, SetupError


@pytest.fixture(params=[OpenCodeLog, OpenCode2Log])
def opencode(request, tmp_path):
    return request.param(tmp_path / "a #1" / "opencode.db")


def forget_after(log, count):
    messages = log.SCHEMA[0].split()[0]
    return log.sql(f"DELETE FROM {messages} WHERE rowid > ?", count)


def test_opencode_sessions_stay_apart(opencode):
    first = str(opencode.user("Ours."))
    opencode.open_session("child", "/project", parent="session-1").user("Count them.")

    assert Reading(first).texts == ["Ours."]
    assert Reading(opencode).said == [("user", "brief", "Count them.")]
    with pytest.raises(InvalidInputError, match="all of OpenCode's projects"):
        Reading(opencode.path)


def test_opencode_waits_for_a_reply_that_is_being_written(opencode):
    reading = Reading(opencode.user("One.").assistant("Use Re", finished=False).user("Queued."))
    assert reading.texts == ["One."]

    forget_after(opencode, 1).assistant("Use Redis.").assistant("Cut o", finished=False)
    assert reading.more() == ["Use Redis."]
    opencode.user("It crashed.").assistant("Sorry.")
    assert reading.more() == ["Cut o", "It crashed.", "Sorry."]


def test_opencode_undo_withdraws_turns(opencode):
    reading = Reading(opencode.exchange("One.", "A.", "Use Redis.", "Done."))
    forget_after(opencode, 2).user("Use SQLite.")
    assert reading.more() == ["Use SQLite."]
    assert reading.texts == ["One.", "A.", "Use SQLite."]


def test_opencode_synthetic_text_is_not_the_persons(tmp_path):
    parts = [{"type": "text", "text": "See a.py"}, {"type": "text", "text": "X", "synthetic": True}]
    assert Reading(OpenCodeLog(tmp_path / "db").message("user", parts)).texts == ["See a.py"]


def test_a_changed_opencode_schema_is_reported(opencode):
    opencode.sql(f"DROP TABLE {opencode.SCHEMA[0].split()[0]}")
    with pytest.raises(SetupError, match="cannot be read"):
        Reading(opencode)


def test_pi_drops_an_abandoned_branch_and_expanded_skills(tmp_path):
    log = PiLog(tmp_path / "s.jsonl").exchange("Hello.", "Hi.")
    fork = log.last_id
    reading = Reading(log.exchange("Use Redis.", "Done."))
    log.record("custom_message", customType="other", content="Always do X.")
    log.user('<skill name="db">Never do Y.</skill>\n\nUse SQLite.', parentId=fork)
    reading.more()
    assert reading.texts == ["Hello.", "Hi.", "Use SQLite."]


def test_copilot_tells_the_person_from_skills_autopilot_and_subagents(tmp_path):
    log = CopilotLog(tmp_path / "events.jsonl").user("Always do X.", source="skill-pdf")
    log.user("Keep going.", isAutopilotContinuation=True)
    log.user("Count them.", source="agent-1", agent="a").assistant("Two.", agent="a")
    log.user("Use Redis.").record("session.snapshot_rewind", upToEventId=log.last_id)
    assert Reading(log).said == [("user", "brief", "Count them."), ("assistant", "brief", "Two.")]


def test_cursor_merges_todos_and_skips_its_own_context(tmp_path):
    log = CursorLog(tmp_path / "s.jsonl")
    log.raw({"role": "user", "message": {"content": "<rules>Always do X.</rules>"}})
    log.tool("TodoWrite", {"todos": [{"id": "a", "content": "Index", "status": "pending"}]})
    log.tool("TodoWrite", {"merge": True, "todos": [{"id": "a", "status": "completed"}]})
    (batch,) = Reading(log).batches
    assert (batch.turns, batch.todos) == ((), (("a", "Index", True),))
