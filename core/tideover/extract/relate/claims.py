"""What a statement lays down: what it is for and against, and on what subject."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from tideover.extract.passages import ECHO_MARK
from tideover.extract.relate import tokens
from tideover.extract.relate.tokens import Token
from tideover.extract.relate.vocabulary import stem, vocabulary

_CONTENT = frozenset(("word", "action", "option", "value", "verbs"))
_DIRECTING = frozenset(
    ("refuse", "replace", "shift", "prefer", "pick", "direct", "refused", "allowed")
)
_OPENING = _DIRECTING | {"action", "verbs", "place"}
_CHOOSING = frozenset(("pick", "prefer", "shift", "replace"))
#: Links that say where a statement holds, whatever comes before them.
_SCOPING = frozenset(("for", "when", "whenever", "if", "during", "while", "across", "until"))
#: Links that say by what means.
_MEANS = frozenset(("with", "via", "through", "by", "as"))


class Term(NamedTuple):
    key: str
    #: "word", "option" or "value"; "verbs" for an everyday verb, "action" for any other.
    part: str
    text: str
    named: bool
    #: The link that governs it, "is" after a copula, or "" if there is none.
    link: str
    refused: bool
    #: It is what was chosen or put in place, or what lost to that.
    chosen: bool


class Clause:
    """One thing that is laid down."""

    def __init__(self, terms: list[Term], directs: bool) -> None:
        self.terms = terms
        #: It says what is to be done, as opposed to how things are.
        self.directs = directs
        self.keys = {term.key for term in terms}
        self.upheld = {term.key for term in terms if not term.refused}
        self.refused = self.keys - self.upheld
        self.subject = {t.key for t in terms if t.part == "word" and not t.chosen}
        #: It turns something down and puts nothing in its place.
        refuses = any(term.refused and term.link != "without" for term in terms)
        self.forbids = refuses and not any(term.chosen and not term.refused for term in terms)


class Claim:
    def __init__(self, text: str) -> None:
        reading = tokens.read(text.partition(ECHO_MARK)[0])
        stretches = [_with_verb(s) for s in _stretches(reading.tokens) if _has(s, *_CONTENT)]
        self.clauses = _clauses(stretches)
        self.marks = reading.marks
        self.terms = [term for clause in self.clauses for term in clause.terms]
        self.upheld = {term.key for term in self.terms if not term.refused}
        self.refused = {term.key for term in self.terms} - self.upheld
        #: Every term, those of the reason and of passing comments too.
        self.mentions = {token.key for token in reading.tokens if token.part in _CONTENT}
        #: Those, and the words that fit any subject.
        hollow = {stem(token.key) for token in reading.tokens if token.part in ("hollow", "place")}
        self.wording = self.mentions | hollow
        #: How many terms it has, besides its reason.
        self.size = len({t.key for stretch in stretches for t in stretch if t.part in _CONTENT})
        #: Its own terms, and the options that compete with them.
        jobs = [job for term in self.terms for job in vocabulary().jobs.get(term.key, ())]
        self.reach = self.upheld.union(self.refused, *(job.options for job in jobs))


@lru_cache(maxsize=4096)
def claim(text: str) -> Claim:
    return Claim(text)


def _clauses(stretches: list[list[Token]]) -> tuple[Clause, ...]:
    directing = [_directs(each) for each in stretches]
    clauses: list[Clause] = []
    lead: list[Term] = []
    for stretch, directs in zip(stretches, directing, strict=True):
        first = next(token for token in stretch if token.part not in ("stop", "and"))
        terms = _terms(stretch)
        if not directs and (first.part == "link" or first.key in ("before", "after")):
            if clauses and stretch is stretches[-1]:
                clauses[-1] = Clause(clauses[-1].terms + terms, clauses[-1].directs)
            else:
                lead = terms  # "For the cache, ..."
        elif (
            clauses
            and first.key in ("not", "never")
            and not _has(stretch, "verbs", "pick", "action")
        ):
            losers = [term._replace(chosen=not term.link) for term in terms]  # "JSON, not XML"
            clauses[-1] = Clause(_as_choice(clauses[-1].terms) + losers, clauses[-1].directs)
        elif directs or _continues(stretch, terms, clauses):
            clauses.append(Clause(terms + lead, directs or clauses[-1].directs))
        elif stretch[-1].key == ":" and len(terms) <= 3 and not _has(stretch, "copula"):
            lead = terms  # "Cache: ..."
        elif not clauses and not any(directing):
            clauses.append(Clause(terms + lead, False))
        elif not clauses and (_has(stretch, "place") or first.part == "verbs"):
            clauses.append(Clause(terms + lead, True))
    return tuple(_joined(clauses or ([Clause(lead, False)] if lead else [])))


def _stretches(words: list[Token]) -> Iterator[list[Token]]:
    """Part a statement at its pauses and conjunctions, and leave out its reasons."""
    stretch: list[Token] = []
    in_reason = False
    for at, token in enumerate(words):
        following = [t.part for t in words[at + 1 : at + 4] if t.part != "stop"]
        starts_anew = token.part == "and" and (
            _OPENING.intersection(following[:1]) or following[:2] == ["option", "link"]
        )
        if token.part in ("end", "pause", "break", "reason") or (
            starts_anew and (token.key == "and" or _has(stretch, "link"))
        ):
            if not in_reason:
                yield [*stretch, token]
            leading = token.part == "pause" and not any(
                t.part in _CONTENT for t in words[: at - len(stretch)]
            )
            in_reason = token.part == "reason" or (
                in_reason and token.part != "end" and not leading
            )
            stretch = []
        else:
            stretch.append(token)
    if not in_reason:
        yield stretch


def _with_verb(stretch: list[Token]) -> list[Token]:
    """Where nothing else can be the verb, the first word is: "scale production to 5 replicas"."""
    at = next(at for at, token in enumerate(stretch) if token.part != "stop")
    first, rest = stretch[at], stretch[at + 1 :]
    is_bare = first.part == "word" and not first.named and not first.text.endswith(("s", "ing"))
    if is_bare and _has(rest, "link", "value") and not _has(rest, "copula", *_OPENING):
        unlisted = first.key not in vocabulary().spellings
        return [first._replace(part="action" if unlisted else "word"), *rest]
    return stretch


def _directs(stretch: list[Token]) -> bool:
    parts = [token.part for token in stretch if token.part not in ("stop", "and")]
    if parts[0] == "comment" and _CHOOSING.isdisjoint(parts):
        return "direct" in parts and "value" in parts
    if parts[0] in ("verbs", "place", "contrast") or (stretch[0].part == "action"):
        return True
    # "Redis isn't fast enough" turns nothing down: it describes.
    return any(token.part in _DIRECTING and not _describes(token) for token in stretch)


def _describes(token: Token) -> bool:
    third_person = token.text.lower() == token.key + "s" and token.part != "pick"
    return third_person or token.key in ("isn't", "aren't", "doesn't", "does not", "can't", "won't")


def _continues(stretch: list[Token], terms: list[Term], clauses: list[Clause]) -> bool:
    """Tell whether a stretch goes on with a list: "Use Redis for the cache, SQS for the queue"."""
    parts = [token.part for token in stretch if token.part not in ("stop", "and")]
    return bool(clauses) and terms[0].part in ("option", "value") and parts[1:2] == ["link"]


def _has(stretch: list[Token], *parts: str) -> bool:
    return any(token.part in parts for token in stretch)


def _as_choice(terms: list[Term]) -> list[Term]:
    """Take the last term for the winner, if a loser follows and none is marked."""
    if any(term.chosen or term.refused for term in terms):
        return terms
    return [*terms[:-1], terms[-1]._replace(chosen=True)]


def _joined(clauses: list[Clause]) -> list[Clause]:
    """Join a clause with no subject to its neighbour: "Drop Redis, use SQS for the queue"."""
    joined: list[Clause] = []
    for clause in clauses:
        last = joined[-1] if joined else None
        if last and (clause.subject <= last.subject or last.subject <= clause.subject):
            joined[-1] = Clause(last.terms + clause.terms, last.directs or clause.directs)
        else:
            joined.append(clause)
    return joined


def _terms(stretch: list[Token]) -> list[Term]:
    terms: list[Term] = []
    verb = link = ""
    refusing = choosing = placing = False
    refused_from = None  # how many terms there were when the refusal began
    for at, token in enumerate(stretch):
        part, key = token.part, token.key
        if part in _CONTENT:
            is_set = part in ("option", "value") and (link not in _SCOPING and bool(link or terms))
            is_set = is_set and not (
                link and not choosing and terms and terms[-1].refused and not refusing
            )
            chosen = part not in ("verbs", "action") and (choosing or is_set)
            terms.append(Term(key, part, token.text, token.named, link, refusing, chosen))
            if key in ("before", "after"):
                link, choosing = "around", False
        elif part == "refuse":
            # "Never skip" upholds, but "don't ever, no" and "not ... anymore" do not.
            doubled = refusing and (refused_from == len(terms) or key == "without")
            refusing, refused_from = not doubled, None if doubled else len(terms)
            choosing = choosing and key in ("not", "never", "no")
            link = key if key == "without" and refusing else "" if key == "without" else link
        elif part == "contrast":
            terms = terms and _as_choice(terms)
            refusing, choosing, link, refused_from = True, True, "", None
        elif part == "refused":
            terms = [t._replace(refused=not refusing) for t in terms]
            refusing, refused_from = False, None
        elif part == "allowed":
            terms = [term._replace(chosen=not term.link) for term in terms]
        elif part in _CHOOSING:
            verb, link = part, ""
            if key.startswith("in favo") or (
                refused_from is not None and refused_from < len(terms)
            ):
                refusing, refused_from = False, None
            refusing = refusing != (part == "replace")
            choosing = part != "shift" or key.endswith((" to", "bring back", "restore"))
        elif part == "place":
            placing = True
        elif part == "copula":
            link, choosing = "is", False
            if len(terms) == 1 and terms[0].part == "option" and _names_a_job(stretch[at + 1 :]):
                terms, link = [terms[0]._replace(chosen=True)], "for"
        elif part == "link" and key != "of" and not _marks_a_verb(stretch, at):
            if verb == "replace" and key in ("with", "by", "to", "for") and (refusing or terms):
                if key == "for" and any(t.key == "with" for t in stretch[at:]):
                    link, refusing, choosing = key, False, False
                    continue
                if key == "by":  # "A is replaced by B"
                    terms = [t._replace(refused=True, chosen=True) for t in terms]
                verb, link, refusing, choosing = "", "", False, True
            elif (verb, key) in (("shift", "from"), ("prefer", "over"), ("prefer", "to")):
                link, refusing, choosing = "", True, True
            elif verb == "shift" and key in ("to", "into", "onto", "under"):
                rest = stretch[at:]
                terms = [t._replace(refused=True) if _gives_way(t, rest) else t for t in terms]
                link, refusing, choosing = "to", False, True
            else:
                after_choice = bool(terms) and terms[-1].chosen
                link = key = "for" if key == "as" and after_choice else key
                choosing = key not in _SCOPING and bool(terms) and not after_choice
                choosing = choosing and (placing or key in _MEANS)
                refusing = refusing and not _is_chosen(terms) and key not in _SCOPING
    if len(terms) == 1 and terms[0].named and not refusing:  # "On second thought, KeyCDN."
        return [terms[0]._replace(chosen=True)]
    if refused_from is not None and not any(t.refused for t in terms):  # "Redis is not allowed"
        before = terms[:refused_from]
        terms[:refused_from] = [t._replace(refused=t.link not in _SCOPING) for t in before]
    return terms


def _is_chosen(terms: list[Term]) -> bool:
    return bool(terms) and terms[-1].refused and (terms[-1].chosen or terms[-1].part == "option")


def _gives_way(term: Term, rest: list[Token]) -> bool:
    """Tell "switch Redis to Valkey" from "move Redis to another host"."""
    rivals = {key for job in vocabulary().jobs.get(term.key, ()) for key in job.options}
    return not term.link and any(token.key in rivals for token in rest)


def _marks_a_verb(stretch: list[Token], at: int) -> bool:
    """Tell "we decided to version" from "we deploy to Fly"."""
    before = [token.part for token in stretch[:at] if token.part != "stop"]
    return stretch[at].key == "to" and before[-1:] in ([], ["direct"], ["pick"])


def _names_a_job(rest: list[Token]) -> bool:
    """Tell "Postgres is our database" from "Postgres is slow"."""
    return bool(rest) and rest[0].key in ("our", "the", "now")
