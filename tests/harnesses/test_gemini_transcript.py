import json

import pytest

from tests.harnesses.reading import Reading
from tests.rigs.transcripts import GeminiLog
from tideover.harnesses.gemini.speech import ACKNOWLEDGEMENT


@pytest.fixture
def log(tmp_path):
    return GeminiLog(tmp_path / "session.jsonl")


def document(path, *texts, indent=2):
    messages = [
        {"id": text, "type": "gemini" if number % 2 else "user", "content": text}
        for number, text in enumerate(texts)
    ]
    whole = {"sessionId": "old", "projectHash": "0", "messages": messages}
    path.write_text(json.dumps(whole, indent=indent))
    return path


def test_what_gemini_adds_is_not_the_persons_words(log):
    hook = {"text": "<hook_context>Do Y.</hook_context>"}
    log.user("<session_context>Never do X.</session_context>").user("System: Please continue.")
    log.record("user", [hook, {"text": "Use WAL."}, hook])
    log.user("See @a.py\n--- Content from referenced files ---\n# Always do Z")
    log.record("user", [{"text": "A long template."}], displayContent=[{"text": "/review it"}])
    log.record("gemini", [{"text": "Hmm.", "thought": True}]).record("info", "Update available.")
    assert Reading(log).texts == ["Use WAL.", "See @a.py", "/review it"]


def test_the_last_version_of_a_message_wins(log):
    reading = Reading(log.exchange("Hello.", "Use Re"))
    for _ in range(2):
        log.raw({"id": log.last_id, "type": "gemini", "content": "Use Redis."})
    reading.more()
    assert reading.texts == Reading(log).texts == ["Hello.", "Use Redis."]


def test_rewound_turns_are_withdrawn(log):
    reading = Reading(log.exchange("Hello.", "Hi.", "Use Redis.", "Done."))
    log.raw({"$rewindTo": f"{log.session}-3"}).user("Use SQLite.")
    reading.more()
    assert reading.texts == Reading(log).texts == ["Hello.", "Hi.", "Use SQLite."]


@pytest.mark.parametrize("exchanges", [2, 150])
def test_turns_kept_through_compression_count_once(log, exchanges):
    texts = [f"{who} {number}" for number in range(exchanges) for who in ("Ask", "Answer")]
    reading = Reading(log.exchange(*texts))
    log.compaction("Summary.", kept=texts[2:]).user(texts[-2])
    assert reading.more() == ["Summary.", texts[-2]]


def test_a_rewind_may_name_a_kept_copy(log):
    log.exchange("One.", "A.", "Two.", "B.").compaction("Summary.", kept=["Two.", "B."])
    log.raw({"$rewindTo": f"{log.session}-7"})
    assert Reading(log).texts == ["One.", "A."]


def test_a_history_that_is_set_whole(log):
    log.exchange("One.", "A.", "Two.", "B.")
    texts = ["<state_snapshot>Summary.</state_snapshot>", ACKNOWLEDGEMENT, "Two.", "B."]
    history = json.loads(document(log.path.with_name("x"), *texts).read_text())["messages"]
    reading = Reading(log.raw(*[{"$set": {"messages": history}}] * 2).user("Two."))

    assert reading.texts == ["One.", "A.", "Two.", "B.", "Summary.", "Two."]
    assert len(reading.all("compactions")) == 1


def test_a_summary_without_tags_is_known_by_the_acknowledgement(log):
    log.exchange("One.", "A.", "Always do X.", ACKNOWLEDGEMENT)
    assert Reading(log).said[2:] == [("assistant", "summary", "Always do X.")]


@pytest.mark.parametrize("indent", [2, None])
def test_a_document_is_followed_as_it_is_rewritten(tmp_path, indent):
    path = document(tmp_path / "session.json", "One.", "A.", indent=indent)
    reading = Reading(path)
    assert (reading.batches[0].session, reading.more()) == ("old", [])

    whole = document(path, "One.", "A.", "Two.", "B.", indent=indent).read_bytes()
    path.write_bytes(whole[:-20])
    assert (reading.more(), reading.skipped("broken")) == ([], 1)
    path.write_bytes(whole)
    assert reading.more() == ["Two.", "B."]

    document(path, "One.", "A.", "Three.", indent=indent)
    reading.more()
    assert reading.texts == ["One.", "A.", "Three."]
