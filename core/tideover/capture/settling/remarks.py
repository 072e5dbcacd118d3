"""The person's sentences that may overturn a memory, even if their wording makes them none."""

from collections.abc import Iterator

from tideover.base.findings import Finding
from tideover.base.turns import Turn
from tideover.extract import sentences, statements, wording
from tideover.extract.sentences import Sentence

#: A longer message is a brief or pasted material. Its opening is where a change of mind stands.
_MOST_CHARACTERS = 800
_MOST_SENTENCES = 5
_MOST_TOKENS = 32
#: Keeps these apart from the extractor's clause numbers.
_FIRST_CLAUSE = 1_000_000
_NOT_MEANT = ("question", "ask", "hedge", "suppose", "personal", "forget", "passing")
_CHANGING = ("switch", "rethink", "contrast", "replace", "undo", "correct", "standing", "failure")
#: A sentence without such a cue counts only if the whole message is as short as this.
_ONE_THOUGHT = 120


def of_turn(index: int, turn: Turn) -> Iterator[Finding]:
    if turn.role != "user" or turn.form not in ("prose", "refusal"):
        return
    opening = sentences.split(turn.text[:_MOST_CHARACTERS], "user")[:_MOST_SENTENCES]
    is_short = len(turn.text) <= _ONE_THOUGHT
    if is_short and 0 < len(opening) <= 2 and all(_is_meant(s) and _may_last(s) for s in opening):
        # "Nx is too heavy. Turborepo it is."
        yield Finding(index, _FIRST_CLAUSE, "decision", wording.joined(opening), "person")
        return
    for sentence in opening:
        changes = not sentence.cues.isdisjoint(_CHANGING)
        if _is_meant(sentence) and (changes or (is_short and _may_last(sentence))):
            text = wording.joined([sentence])
            yield Finding(index, _FIRST_CLAUSE + sentence.index, "decision", text, "person")


def _may_last(sentence: Sentence) -> bool:
    return "commit" in sentence.cues or not statements.is_passing(sentence)


def _is_meant(sentence: Sentence) -> bool:
    is_plain = len(sentence.tokens) <= _MOST_TOKENS and not sentence.pasted
    return is_plain and sentence.cues.isdisjoint(_NOT_MEANT)
