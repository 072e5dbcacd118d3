"""What a session is for, and where it stands."""

from collections.abc import Sequence

from tideover.extract import passages, statements, wording
from tideover.extract.exchange import Exchange
from tideover.extract.sentences import Sentence

_LINE = 140
_ASKS = frozenset(("wish", "request", "chore", "shape", "intend", "question"))


def goal(exchange: Exchange) -> str:
    """The person's first real request. Later exchanges leave it as it is."""
    transcript = exchange.transcript
    for index in exchange.earlier:
        turn = transcript.turns[index]
        if turn.role == "user" and turn.form == "prose" and _request(transcript.sentences(index)):
            return ""
    return _request(exchange.said)


def _request(said: Sequence[Sentence]) -> str:
    # What was settled may be overturned later, and must not live on as the goal.
    usable = [
        sentence
        for sentence in said[:8]
        if not sentence.pasted
        and len(sentence.substance) > 1
        and len(sentence.text.split()) > 2 * sentence.language.spaced
        and not statements.plain_statement(sentence, by_person=True)
        and not statements.is_passing(sentence)
        and not statements.is_retraction(sentence)
    ]
    asks = [sentence for sentence in usable if not sentence.cues.isdisjoint(_ASKS)]
    return wording.clipped(wording.joined((asks or usable)[:1]), _LINE) if usable else ""


def state(exchange: Exchange) -> str:
    """The first thing of substance in the agent's last message that is no proposal or choice."""
    for turn in reversed(exchange.replies[-2:]):
        for sentence in exchange.transcript.sentences(turn)[:6]:
            if (
                sentence.shape != "heading"
                and len(sentence.substance) > 1
                and not sentence.dangles
                and sentence.cues.isdisjoint(("commit", "switch", "contrast"))
                and not passages.obstacle(sentence, by_person=False)
            ):
                return wording.clipped(wording.joined([sentence]), _LINE)
    return ""
