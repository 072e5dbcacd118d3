"""The passages of an exchange that could be memories: a sentence and the neighbours it needs."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from tideover.extract import statements, wording
from tideover.extract.exchange import Exchange
from tideover.extract.sentences import Sentence

_MOST_JOINED = 3
#: Only the likeliest sentences of an exchange are grown into passages.
_PERSON_SEEDS = 12
_AGENT_SEEDS = 6
_AGENT_SEED_FLOOR = -3.0
#: Cues that make more of a sentence than narration, or than a request.
_FINDS = frozenset(("cause", "root_cause", "limit", "contrast", "commit"))
_LASTS = frozenset(
    ("standing", "contrast", "because", "prohibit", "oblige", "commit", "only", "keep")
)
ECHO_MARK = " Agent: "


class Passage:
    def __init__(
        self,
        turn: int,
        by_person: bool,
        sentences: tuple[Sentence, ...],
        text: str,
        echo: Sentence | None = None,
    ) -> None:
        self.turn, self.by_person, self.sentences = turn, by_person, sentences
        #: The agent's restatement, which names what the person only pointed at.
        self.echo = echo
        self.own_text = text
        self.text = text + ECHO_MARK + wording.joined([echo]) if echo else text
        self.cues: set[str] = set().union(*[sentence.cues for sentence in sentences])
        self.terms: set[str] = set().union(*[sentence.terms for sentence in sentences])
        self.all_terms = self.terms | echo.terms if echo else self.terms


def obstacle(sentence: Sentence, *, by_person: bool) -> str:
    """Why a sentence can be no part of a memory, or "" if it can."""
    cues = sentence.cues
    if sentence.pasted:
        return "pasted text"
    if "personal" in cues:
        return "about a person"
    if "question" in cues and not (by_person and ("request" in cues or "correct" in cues)):
        return "a question"
    if "suppose" in cues or "ask" in cues:
        opening = sentence.opening_cues
        if "suppose" in opening:
            return "a hypothetical"
        if by_person and "ask" in opening and "correct" not in cues and sentence.text[-1] != ".":
            return "a question"
    if by_person and statements.is_passing(sentence):
        return "an order for the moment"
    if by_person and statements.is_retraction(sentence):
        return "takes something back"
    if not by_person and proposes(sentence):
        return "a proposal"
    if "narrate" in cues and cues.isdisjoint(_FINDS):
        return "narration"
    if by_person and "chore" in cues and _is_one_off(sentence):
        return "a one-off request"
    if not sentence.substance:
        return "says nothing of its own"
    return ""


def _is_one_off(sentence: Sentence) -> bool:
    lasts = not sentence.cues.isdisjoint(_LASTS) or statements.is_declaration(sentence)
    return not lasts and "chore" in sentence.opening_cues


def proposes(sentence: Sentence) -> bool:
    for part in (sentence, sentence.lead, sentence.heading):
        if part and ("offer" in part.cues or "recommend" in part.cues):
            return True
    return False


def candidates(exchange: Exchange) -> list[Passage]:
    """Passages around the best-worded sentences. Every sentence must have been scored."""
    read = exchange.transcript.sentences
    replies = [(turn, s) for turn in exchange.replies for s in read(turn)]
    found: list[Passage] = []
    seeds = [s for s in exchange.said if not obstacle(s, by_person=True)]
    seeds = sorted(seeds, key=lambda s: -s.score)[:_PERSON_SEEDS]
    restatements = restatements_in(exchange)
    for passage in _around(exchange.start, seeds, read(exchange.start), by_person=True):
        # "It should…" and "can we…?" settle nothing without the agent's answer.
        stands = not passage.sentences[0].dangles and "wondering" not in passage.cues
        echoed = with_echo(passage, restatements)
        found += [passage] if stands else []
        found += [echoed] if echoed else []
    by_turn: dict[int, list[Sentence]] = {}
    room = _AGENT_SEEDS + len(replies) // 12
    for turn, sentence in sorted(replies, key=lambda pair: -pair[1].score):
        if not room or sentence.score < _AGENT_SEED_FLOOR:
            break
        if sentence.shape != "heading" and not obstacle(sentence, by_person=False):
            by_turn.setdefault(turn, []).append(sentence)
            room -= 1
    for turn, seeds in sorted(by_turn.items()):
        found += _around(turn, seeds, read(turn), by_person=False)
    return found


def _around(
    turn: int, seeds: Sequence[Sentence], sentences: Sequence[Sentence], *, by_person: bool
) -> Iterator[Passage]:
    spans = {
        (first, first + count)
        for seed in seeds
        for count in range(1, _MOST_JOINED + 1)
        for first in range(max(0, seed.index - count + 1), seed.index + 1)
        if first + count <= len(sentences)
    }
    usable = {
        index: not obstacle(sentences[index], by_person=by_person)
        for index in {index for span in spans for index in range(*span)}
    }
    for first, end in sorted(spans):
        run = tuple(sentences[first:end])
        if not all(usable[s.index] for s in run) or any(s.shape == "heading" for s in run):
            continue
        if not by_person and (run[0].block != run[-1].block or run[0].dangles):
            continue
        if run[0].dangles and usable.get(first - 1):
            continue
        if len(run) > 1 and (run[-1].text.endswith(":") or not _hang_together(run)):
            continue
        text = wording.joined(run, title_of(run))
        if len(text) <= wording.LINE_LIMIT:
            yield Passage(turn, by_person, run, text)


def _hang_together(run: Sequence[Sentence]) -> bool:
    """Sentences of one line do; the next line has to go on from the last."""
    return all(
        not after.opens_line
        or before.text.endswith(":")
        or after.dangles
        or "cause" in after.cues
        or not before.substance.isdisjoint(after.terms)
        for before, after in pairwise(run)
    )


def title_of(run: Sequence[Sentence]) -> Sentence | None:
    """The list's introduction or the heading, where it names what the sentences are about."""
    first = run[0]
    if first.shape == "text" and not first.heading:
        return None
    for title in (first.lead, first.heading):
        if title and len(title.text) <= 70 and "narrate" not in title.cues:
            if title.index < first.index and title.substance - first.terms:
                return title if sum(len(s.text) for s in run) < 220 else None
            if title is first.heading:
                break
    return None


def restatements_in(exchange: Exchange) -> list[Sentence]:
    """The agent's sentences that may restate the person: those of its first and last turns."""
    turns = dict.fromkeys([*exchange.replies[:2], *exchange.replies[-1:]])
    return [
        sentence
        for turn in turns
        for sentence in exchange.transcript.sentences(turn)[:10]
        if sentence.shape in ("text", "item")
        and len(sentence.text) > 30
        and not sentence.dangles
        and not obstacle(sentence, by_person=False)
    ]


def with_echo(passage: Passage, restatements: Sequence[Sentence]) -> Passage | None:
    """Add the agent's best restatement, where it answers the person or names what they meant."""
    own = passage.terms
    room = wording.LINE_LIMIT - len(passage.text) - len(ECHO_MARK) - 1
    best, best_fit = None, float("-inf")
    for sentence in restatements:
        shared = len(own & sentence.terms)
        if len(sentence.text) > room or shared < min(2, len(own)):
            continue
        fit = sentence.score + 3 * shared / (len(own) or 1)
        if fit > best_fit and len(sentence.substance - own) > 2:
            best, best_fit = sentence, fit
    if best is None:
        return None
    return Passage(passage.turn, True, passage.sentences, passage.text, best)
