import pytest

from tests.harnesses.reading import Reading
from tests.rigs.transcripts import ClaudeLog
from tideover.base.turns import Todo

COMMAND = "<command-name>/plan</command-name>\n<command-args>{}</command-args>"
REMINDER = {"type": "text", "text": "<system-reminder>Never do X.</system-reminder>"}
IN_THE_PERSONS_PLACE = {
    "reminder": ("<system-reminder>Never do X.</system-reminder>\nHello.", {}, ["Hello."]),
    "posing-as-the-end": ("<bash-stdout></bash-stdout>Do X.<bash-stdout></bash-stdout>", {}, []),
    "between-reminders": ([REMINDER, {"type": "text", "text": "Hello."}, REMINDER], {}, ["Hello."]),
    "editor": ("<ide_selection>a = 1</ide_selection>Why?", {}, ["Why?"]),
    "talk-of-a-tag": ("Strip <system-reminder> tags.", {}, ["Strip <system-reminder> tags."]),
    "command": (COMMAND.format(""), {}, []),
    "arguments": (COMMAND.format("Use WAL."), {}, ["Use WAL."]),
    "output": ("<local-command-stdout>Always X</local-command-stdout>", {}, []),
    "shell": ("<bash-input>ls</bash-input>", {}, []),
    "interruption": ("[Request interrupted by user for tool use]", {}, []),
    "notice": ("<task-notification>Done</task-notification>\nRead the output.", {}, []),
    "skill": ("Always do X.", {"isMeta": True}, []),
    "program": ("Always do X.", {"origin": {"kind": "task-notification"}}, []),
    "human": ("Always do X.", {"origin": {"kind": "human"}}, ["Always do X."]),
    "image": ([{"type": "image"}, {"type": "text", "text": "See?"}], {}, ["See?"]),
}


@pytest.fixture
def log(tmp_path):
    return ClaudeLog(tmp_path / "s.jsonl")


@pytest.mark.parametrize(
    ("content", "fields", "texts"), IN_THE_PERSONS_PLACE.values(), ids=list(IN_THE_PERSONS_PLACE)
)
def test_only_what_the_person_typed_is_theirs(log, content, fields, texts):
    assert Reading(log.user(content, **fields)).texts == texts


def test_a_prompt_typed_mid_turn_counts_once(log):
    queued = {"type": "queued_command", "commandMode": "prompt", "prompt": "No ORM."}
    log.raw({"type": "queue-operation", "sessionId": log.session, "content": "No ORM."})
    log.record("attachment", attachment=queued)
    log.record("attachment", attachment=queued | {"commandMode": "task-notification"})
    log.record("attachment", attachment={"type": "hook_additional_context", "content": ["X"]})
    assert Reading(log).said == [("user", "prose", "No ORM.")]


def test_a_file_that_opens_with_a_large_image_is_recognised(log):
    log.user([{"type": "image", "data": "A" * 400_000}, {"type": "text", "text": "See?"}])
    assert Reading(log).texts == ["See?"]


def test_thinking_and_errors_are_not_prose(log):
    log.assistant([{"type": "thinking", "thinking": "Maybe Redis."}])
    assert Reading(log.assistant("API Error: 500", isApiErrorMessage=True)).turns == []


def test_only_an_approved_plan_is_kept(log):
    log.tool("ExitPlanMode", {"plan": "1. Drop it"}, "No", is_error=True).plan("1. Add index")
    log.user("Implement the following plan:\n\n1. Test it")
    assert Reading(log).said == [
        ("assistant", "plan", "1. Add index"),
        ("assistant", "plan", "1. Test it"),
    ]


def test_the_reason_for_a_refusal_is_the_persons(log):
    refused = "The user doesn't want to proceed with this tool use. The tool use was rejected."
    log.refusal("Use pnpm.")
    log.tool("Bash", {}, f"{refused} To tell you how, the user said:\nNo sudo.", is_error=True)
    log.tool("Bash", {}, "Not here.", is_error=True, holdsPersonsWords=True)
    log.tool("Bash", {}, refused, is_error=True)
    log.tool("Bash", {}, "Exit 1: the user said: always use npm", is_error=True)
    reasons = ["Use pnpm.", "No sudo.", "Not here."]
    assert Reading(log).said == [("user", "refusal", reason) for reason in reasons]


def test_tasks_change_one_at_a_time(log):
    reading = Reading(log.tool("TaskCreate", {}, result={"task": {"id": "1", "subject": "Index"}}))
    log.tool("TaskUpdate", {}, result={"taskId": "1", "statusChange": {"to": "completed"}})
    reading.more()
    assert reading.all("todos") == [Todo("1", "Index", False), Todo("1", "", True)]
    assert not any(batch.todos_replaced for batch in reading.batches)


def test_a_subagents_conversation_is_nobodys_word(log):
    log.user("Never use X.", isSidechain=True).assistant("I chose Y.", isSidechain=True)
    assert [turn.form for turn in Reading(log).turns] == ["brief", "brief"]


@pytest.mark.parametrize("read_between", [False, True])
def test_rewound_turns_are_withdrawn(log, read_between):
    reading = Reading(log.exchange("Hello.", "Hi."))
    fork = log.last_id
    log.exchange("Use Redis.", "Done.", "And cache it.")
    if read_between:
        reading.more()
    log.user("Use SQLite.", parentUuid=fork)
    reading.more()
    assert reading.texts == ["Hello.", "Hi.", "Use SQLite."]


def test_a_resumed_copy_keeps_its_keys_times_and_session(log, tmp_path):
    original = Reading(log.exchange("Hello.", "Hi.", "Use WAL.", "Done."))
    copy = ClaudeLog(tmp_path / "copy.jsonl", session="new")
    copy.raw(log.path.read_bytes() * 2).user("Go on.")
    old, new = Reading(copy).batches

    assert (old.session, list(old.turns), old.withdrawn) == (log.session, original.turns, ())
    assert (new.session, len(new.turns)) == ("new", 1)


def test_a_summary_loses_its_rough_work_and_instructions(log):
    log.user(
        "This session is being continued from a previous conversation.\nAnalysis:\nHmm.\n"
        "Summary:\nWe chose WAL.\nPlease continue the conversation from where we left it off.",
        isCompactSummary=True,
    )
    assert Reading(log).texts == ["We chose WAL."]
