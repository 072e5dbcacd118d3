"""What is peculiar to each harness's hooks."""

import json

import pytest

from tideover.base import events
from tideover.base.events import Reply
from tideover.harnesses import registry
from tideover.harnesses.gemini.speech import ACKNOWLEDGEMENT

claude, codex, gemini, copilot, cursor = map(
    registry.events, ("claude", "codex", "gemini", "copilot", "cursor")
)


def payload(name, **fields):
    return {"hook_event_name": name, "session_id": "s", "cwd": "/work", **fields}


def from_cursor(name, **fields):
    common = {"conversation_id": "c", "cursor_version": "3.20", "transcript_path": None}
    return {"hook_event_name": name, "workspace_roots": ["/work/my app"], **common, **fields}


@pytest.mark.parametrize("adapter", [claude, codex])
@pytest.mark.parametrize(
    ("source", "moment", "resumed"),
    [
        ("startup", events.START, False),
        ("clear", events.START, False),
        ("resume", events.START, True),
        ("fork", events.START, True),
        ("compact", events.AFTER_COMPACTION, False),
    ],
)
def test_the_source_of_a_start(adapter, source, moment, resumed):
    event = adapter.parse(payload("SessionStart", source=source), {})
    output = {"hookEventName": "SessionStart", "additionalContext": "X"}

    assert (event.moment, event.resumed) == (moment, resumed)
    assert json.loads(adapter.render(event, Reply("X"))) == {"hookSpecificOutput": output}


def test_only_claude_lets_us_brief_the_summariser():
    before = payload("PreCompact", trigger="auto")
    assert claude.render(claude.parse(before, {}), Reply("Keep X.")) == "Keep X."
    assert codex.render(codex.parse(before, {}), Reply("Keep X.")) == ""


def test_claudes_last_reply_comes_with_the_stop():
    assert claude.parse(payload("Stop", last_assistant_message="Use X."), {}).reply == "Use X."


@pytest.mark.parametrize(
    "fields",
    [
        {"conversation_id": "c", "cursor_version": "3.20"},
        {"timestamp": "2026-01-01T00:00:00Z"},
    ],
    ids=["cursor", "copilot-and-vs-code"],
)
def test_claudes_hooks_ignore_other_callers(fields):
    assert claude.parse(payload("SessionStart", **fields), {}) is None


def test_claude_in_another_harnesss_terminal_is_still_claude():
    assert claude.parse(payload("SessionStart"), {"COPILOT_CLI": "1", "CURSOR_AGENT": "1"})


def test_prompts_that_no_person_wrote_are_empty():
    notice = payload("UserPromptSubmit", prompt="<task-notification>Done</task-notification>")
    assert claude.parse(notice, {}).prompt == ""
    assert codex.parse(payload("UserPromptSubmit", prompt="Count.", agent_id="a"), {}).prompt == ""


@pytest.mark.parametrize(
    ("cwd", "is_ours"), [("/c/memories", False), ("/c/worktrees/1/app", True), ("/code", True)]
)
def test_codexs_own_housekeeping_is_ignored(cwd, is_ours):
    assert bool(codex.parse(payload("Stop", cwd=cwd), {"CODEX_HOME": "/c"})) == is_ours


def test_gemini_edits_only_the_first_message_and_only_after_compression():
    def request(*texts):
        roles = ("user", "model")
        messages = [{"role": roles[n % 2], "content": text} for n, text in enumerate(texts)]
        return gemini.parse(payload("BeforeModel", llm_request={"messages": messages}), {})

    event = request("Summary.", ACKNOWLEDGEMENT, "Go on.")
    edit = json.loads(gemini.render(event, Reply("X")))["hookSpecificOutput"]["llm_request"]

    assert edit == {"messages": [{"role": "user", "content": "Summary.\n\nX"}]}
    assert event.replay_key == request("Summary.", ACKNOWLEDGEMENT, "More.").replay_key
    assert event.replay_key != request("Another.", ACKNOWLEDGEMENT).replay_key
    assert request(ACKNOWLEDGEMENT, "Hi.") is None
    assert gemini.parse(payload("PreCompress", trigger="auto"), {}) is None


def test_copilot_keeps_a_subagent_apart_and_outlasts_an_editors_prompt():
    common = {"sessionId": "child", "cwd": "/work"}
    stop = {"stopReason": "end_turn", "agentId": "child", "parentAgentId": "s"}
    event = copilot.parse(common | stop, {})

    assert (event.session, event.agent) == ("s", "child")
    assert copilot.parse(common | {"reason": "complete"}, {}) is None


def test_cursors_answers_have_its_own_fields():
    def answer(name):
        return cursor.render(cursor.parse(from_cursor(name), {}), Reply("X"))

    assert json.loads(answer("sessionStart")) == {"additional_context": "X"}
    assert json.loads(answer("beforeSubmitPrompt")) == {"continue": True, "additional_context": "X"}
    assert answer("preCompact") == ""


def test_cursors_transcript_is_found_without_a_path(home):
    path = home / ".cursor/projects/work-my-app/agent-transcripts/c/c.jsonl"
    path.parent.mkdir(parents=True)
    path.touch()
    assert cursor.parse(from_cursor("stop"), {}).transcript == str(path)


def test_cursors_windows_roots():
    assert cursor.parse(from_cursor("stop", workspace_roots=["/c:/work"]), {}).cwd == "c:/work"
