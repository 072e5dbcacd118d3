"""The person's sentences that are no memory by their wording, but overturn one that is."""

from collections.abc import Iterator, Sequence

from tideover.base.findings import Finding
from tideover.base.turns import Turn
from tideover.extract import passages, sentences, statements, wording
from tideover.extract.relate.claims import claim

#: A longer message is a brief or pasted material. Its opening is where a change of mind stands.
_MOST_SENTENCES = 8
#: Keeps these apart from the extractor's clause numbers.
_FIRST_CLAUSE = 1_000_000


def of_turn(index: int, turn: Turn, kept: Sequence[Finding]) -> Iterator[Finding]:
    """Yield the sentences of a turn that say something which `kept` does not."""
    if turn.role != "user" or turn.form not in ("prose", "refusal"):
        return
    covered = [claim(finding.text).mentions for finding in kept]
    for sentence in sentences.split(turn.text[:2000], "user")[:_MOST_SENTENCES]:
        if passages.obstacle(sentence, by_person=True) or "hedge" in sentence.cues:
            continue
        text = wording.joined([sentence])
        said = claim(text)
        in_passing = statements.is_passing(sentence) or not said.marks.isdisjoint(
            ("passing", "failing")
        )
        if "forget" in sentence.cues or (in_passing and "turning" not in said.marks):
            continue
        if said.clauses and not any(said.mentions <= each for each in covered):
            yield Finding(index, _FIRST_CLAUSE + sentence.index, "decision", text, "person")
