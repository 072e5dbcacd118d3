import pytest

from tests.harnesses.reading import Reading
from tests.rigs.transcripts import CodexLog
from tideover.harnesses import registry


@pytest.fixture
def log(tmp_path):
    return CodexLog(tmp_path / "rollout.jsonl")


def test_a_message_in_three_kinds_of_record_counts_once(log):
    log.item("user", "# AGENTS.md instructions for /x\nNever do X.").item("developer", "Do Y.")
    for _ in range(2):
        log.user("Yes.").record("event_msg", type="user_message", message="Yes.")
    log.record("event_msg", type="agent_message", message="Done.").item("assistant", "Done.")
    assert Reading(log).texts == ["Yes.", "Yes.", "Done."]


def test_messages_with_one_timestamp_have_their_own_keys(log):
    for text in ("Yes.", "Ok.", "Yes."):
        log.raw({"type": "event_msg", "payload": {"type": "user_message", "message": text}})
    assert Reading(log).texts == ["Yes.", "Ok.", "Yes."]


def test_a_file_without_events_is_read_from_the_models_items(log):
    log.item("user", "<environment_context>zsh</environment_context>").item("user", "Use WAL.")
    log.item("assistant", "Done.").item("user", "Thanks.")
    assert Reading(log).texts == ["Use WAL.", "Done.", "Thanks."]


def test_the_format_without_envelopes(log):
    log.path.write_text(
        '{"id": "old", "timestamp": "2025-08-01T10:00:00Z", "instructions": null}\n'
    )
    log.raw({"record_type": "state"})
    for role, text in (("user", "Use WAL."), ("assistant", "Done.")):
        log.raw(
            {"type": "message", "role": role, "content": [{"type": "input_text", "text": text}]}
        )
    reading = Reading(log)
    assert (reading.batches[0].session, reading.texts) == ("old", ["Use WAL.", "Done."])


def test_the_editors_context_is_not_the_persons_words(log):
    log.user(
        "# Context from my IDE setup:\n\n## Open tabs:\n- a.py\n\n## My request for Codex:\nFix it."
    )
    assert Reading(log).texts == ["Fix it."]


@pytest.mark.parametrize(
    ("answer", "is_kept"), [("Implement the plan.", True), ("Hmm, no.", False)]
)
def test_a_plan_counts_as_approved_only_once_it_is(log, answer, is_kept):
    log.user("Plan it.")
    log.record("event_msg", type="item_completed", item={"type": "Plan", "text": "- Add queue"})
    reading = Reading(log.assistant("That is the plan."))
    log.user(answer)
    reading.more()
    plans = [turn.text for turn in reading.turns if turn.form == "plan"]
    assert plans == (["- Add queue"] if is_kept else [])


def test_rolled_back_turns_are_withdrawn(log):
    reading = Reading(log.exchange("One.", "A.", "Two.", "B.", "Three.", "C."))
    log.record("event_msg", type="thread_rolled_back", num_turns=2).user("Four.")
    reading.more()
    assert reading.texts == ["One.", "A.", "Four."]


@pytest.mark.parametrize(("session", "is_revert"), [("s1", True), ("fork", False)])
def test_a_revert_withdraws_turns_of_the_earlier_file(tmp_path, session, is_revert):
    old = CodexLog(tmp_path / "2026/01/01/rollout-t-s1.jsonl", session="s1").exchange("One.", "A.")
    base = {"thread_id": "s1", "end_byte_offset": old.path.stat().st_size}
    undone = [turn.key for turn in Reading(old.exchange("Two.", "B.")).turns[2:]]
    new = CodexLog(tmp_path / "2026/01/02/rollout-t-s1_s2.jsonl")
    new.path.write_text("")
    new.record("session_meta", id=session, history_base=base).user("Three.")

    assert Reading(new).all("withdrawn") == (undone if is_revert else [])


def test_a_subagents_file_is_nobodys_word_and_is_not_backfilled(home):
    log = CodexLog(home / ".codex/archived_sessions/rollout-1.jsonl")
    log.path.write_text(log.path.read_text().replace('"cli"', '{"subagent": "review"}'))

    assert [turn.form for turn in Reading(log.exchange("Never X.", "Ok.")).turns] == ["brief"] * 2
    assert list(registry.transcript("codex").find([log.cwd])) == []


def test_files_come_from_parsed_commands_and_patches_in_a_shell(log):
    steps = [{"type": "read", "path": "a.py"}, {"type": "search", "path": "."}]
    log.record("event_msg", type="exec_command_end", parsed_cmd=steps)
    log.tool("shell", {"command": ["apply_patch", "*** Begin Patch\n*** Update File: b.py\n+x"]})
    (batch,) = Reading(log).batches
    assert (batch.read, batch.edited) == (("a.py",), ("b.py",))


def test_unknown_records_are_counted(log):
    assert Reading(log.record("speech_v9", text="Use WAL.")).skipped("unknown") == 1


def test_a_packed_file_reads_the_same(log):
    zstd = pytest.importorskip("compression.zstd", reason="Python unpacks it from 3.14")
    log.path.write_bytes(zstd.compress(log.user("Use WAL.").path.read_bytes()))
    assert Reading(log).texts == ["Use WAL."]
