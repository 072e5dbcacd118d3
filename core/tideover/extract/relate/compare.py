"""Whether a later statement repeats an earlier one, reverses it, or leaves it alone."""

from enum import IntEnum
from typing import NamedTuple

from tideover.extract.relate import clashes, repeats
from tideover.extract.relate.claims import Claim, Clause
from tideover.extract.relate.clashes import Clash
from tideover.extract.relate.vocabulary import areas


class Relation(IntEnum):
    """In the order of how much they change."""

    APART = 0
    REPEATS = 1
    UNCLEAR = 2
    REVERSES = 3


class Verdict(NamedTuple):
    relation: Relation
    #: The evidence, in a few words.
    why: str = ""
    #: How many words of the subject the two share. Of several rivals, the closest is meant.
    closeness: int = 0
    #: The later one names what it sets aside, so it may well reverse several.
    names_loser: bool = False
    names_winner: bool = False
    #: The earlier one is about nothing that the later one leaves out.
    exact: bool = False


#: The most terms that a plain statement has, besides its reason.
TERSE = 10
_NOT_SCOPING = ("", "is", "with", "via", "through", "by", "from")
_APART = Verdict(Relation.APART)


def compare(earlier: Claim, later: Claim, *, adjacent: bool = False) -> Verdict:
    """`adjacent` means that `earlier` was the last thing settled before `later` was said."""
    if not adjacent and earlier.mentions.isdisjoint(later.reach):
        return _APART
    if repeats.same_claim(earlier, later):
        return Verdict(Relation.REPEATS, "says the same")
    verdicts = [
        max((_judge(old, new, earlier, later, adjacent) for new in later.clauses), default=_APART)
        for old in earlier.clauses
    ]
    best = max(verdicts, default=_APART)
    if best.relation == Relation.REVERSES:
        for old, verdict in zip(earlier.clauses, verdicts, strict=True):
            choices = {term.key for term in old.terms if term.chosen and not term.refused}
            if not verdict.relation and old.subject and choices - later.mentions:
                return best._replace(relation=Relation.UNCLEAR, why="reverses only a part")
    return best


def _judge(old: Clause, new: Clause, earlier: Claim, later: Claim, adjacent: bool) -> Verdict:
    best = _APART
    if not adjacent and old.keys.isdisjoint(later.reach) and old.keys.isdisjoint(later.mentions):
        return best
    for clash in clashes.between(old, new, earlier, later):
        subjects = _Subjects(old, new, earlier, later, clash)
        if not _is_weighty(clash, subjects, old, new, earlier, later):
            continue
        relation = _weigh(clash, subjects, later.marks, adjacent)
        if relation > best.relation:
            best = Verdict(
                relation,
                clash.why,
                2 * len(subjects.shared | (clash.keys & old.keys & new.keys))
                - len(subjects.only_old),
                names_loser=clash.kind == "refusal" and bool(new.refused & clash.keys),
                names_winner=clash.named,
                exact=not subjects.only_old,
            )
    return best


def _is_weighty(
    clash: Clash, subjects: "_Subjects", old: Clause, new: Clause, earlier: Claim, later: Claim
) -> bool:
    """Two long statements differ somewhere by chance, so the longer they are the more it takes."""
    shared, size = len(subjects.shared), max(earlier.size, later.size)
    if clash.kind == "option":
        return size <= TERSE or shared > 0 or clash.named or earlier.size <= TERSE / 2
    if clash.kind == "refusal":
        turned = [t for t in (*old.terms, *new.terms) if t.key in clash.keys and not t.refused]
        names_it = old.directs and any(t.chosen and (t.named or t.part == "option") for t in turned)
        explained = shared + len(clash.keys)
        return names_it or (explained >= earlier.size / 3 and (size <= TERSE or explained >= 3))
    if clash.kind == "value" or clash.firm:
        return size <= TERSE * 0.7 or shared >= max(1, earlier.size / 4)
    # No list says that the two exclude each other, so the rest must match closely.
    explained = len(subjects.shared | (clash.keys & old.keys))
    in_short = size <= TERSE and len(clash.keys) <= 6
    plainly = "replacing" in later.marks or (clash.outright and not new.subject)
    return in_short and (explained >= 0.7 * earlier.size or plainly)


class _Subjects:
    """What two clauses are about, once the point on which they differ is set aside."""

    def __init__(self, old: Clause, new: Clause, earlier: Claim, later: Claim, clash: Clash):
        old_words, new_words = _subject(old, clash), _subject(new, clash)
        self.shared = (old_words & later.mentions) | (new_words & earlier.mentions)
        self.only_old = old_words - later.mentions - clash.implied
        self.only_new = new_words - earlier.mentions - clash.implied
        # The verbs differ more often than the subject does.
        deeds = [{t.key for t in each.terms if t.part == "action"} for each in (old, new)]
        if self.shared or not (deeds[0] & self.only_old and deeds[1] & self.only_new):
            self.only_old -= deeds[0]
            self.only_new -= deeds[1]
        if not self.only_old - clash.job and not self.only_new - clash.job:
            self.only_old = self.only_new = set()
        elif old_words & clash.job and new_words & clash.job:
            self.only_old -= clash.job
            self.only_new -= clash.job
        self.named_job = bool(new_words & clash.job)
        where = areas()
        self.elsewhere = any(
            where.get(one, frozenset()) & where.get(other, frozenset())
            for one in old_words - new_words - clash.implied
            for other in new_words - old_words - clash.implied
        )
        #: The later one holds only for a part of the project that the earlier does not name.
        means = {term.key for term in new.terms if term.link in ("via", "through")}
        self.narrowed = any(key in where for key in self.only_new - means) or bool(
            _qualifiers(new, self.shared) & self.only_new
        )
        self.qualified = bool(_qualifiers(old, self.shared) & self.only_old) or any(
            key in where for key in self.only_old
        )


def _subject(clause: Clause, clash: Clash) -> set[str]:
    terms = [term for term in clause.terms if term.part in ("word", "action", "option")]
    if clash.among_choices:
        terms = [term for term in terms if not term.chosen]
    # "Run the tests with `make test`" is still about tests.
    doubled = {t.key for t in terms if not t.chosen} & {t.key for t in terms if t.chosen}
    return {term.key for term in terms} - (clash.keys - doubled)


def _qualifiers(clause: Clause, shared: set[str]) -> set[str]:
    """Return the words that say where a clause holds, or which of a kind it is about."""
    found = {t.key for t in clause.terms if t.link not in _NOT_SCOPING and not t.chosen}
    for term, following in zip(clause.terms, clause.terms[1:], strict=False):
        if term.link == following.link and (following.key in shared or term.key in shared):
            found |= {term.key, following.key}
    return found


def _weigh(clash: Clash, subjects: _Subjects, marks: frozenset[str], adjacent: bool) -> Relation:
    turning = "turning" in marks or clash.named or ("adjusting" in marks and clash.firm)
    leaning = turning or "leaning" in marks
    shared, only_old, only_new = (
        len(subjects.shared),
        len(subjects.only_old),
        len(subjects.only_new),
    )
    if subjects.elsewhere or ("adding" in marks and clash.kind != "refusal" and not turning):
        return Relation.APART
    if only_new and ("excepting" in marks and not turning):
        return Relation.APART
    if only_old and only_new:
        if subjects.narrowed and subjects.qualified:
            close = shared > only_old + only_new or (
                shared >= max(only_old, only_new) and clash.named
            )
            return Relation.UNCLEAR if close and leaning else Relation.APART
        if clash.firm and (
            shared >= (1 if leaning else 2) or (clash.named and not subjects.narrowed)
        ):
            return Relation.REVERSES if leaning or not subjects.narrowed else Relation.UNCLEAR
        if clash.kind == "opposite" and shared and leaning and not subjects.narrowed:
            return Relation.UNCLEAR if subjects.qualified else Relation.REVERSES
        return Relation.UNCLEAR if turning and shared >= 2 else Relation.APART
    if only_new:  # it may be an exception to the earlier one
        if clash.firm and not subjects.narrowed and (leaning or shared or clash.kind == "option"):
            return Relation.REVERSES
        if clash.kind == "refusal" and not clash.among_choices:
            return Relation.UNCLEAR if turning else Relation.APART
        if (
            turning
            and (clash.firm or shared)
            and not any(key in areas() for key in subjects.only_new)
        ):
            return Relation.REVERSES
        return Relation.UNCLEAR if leaning and (clash.firm or shared) else Relation.APART
    grounded = shared > 0 or clash.kind in ("refusal", "option")
    if not grounded:  # "Actually, make it 60": only its place in the talk says what it is about
        alike = clash.firm or clash.kind == "opposite"
        alike = alike or clash.outright or "replacing" in marks
        return Relation.REVERSES if adjacent and leaning and alike else Relation.APART
    if clash.firm:
        sure = (
            leaning
            or not only_old
            or (shared and not subjects.qualified)
            or clash.kind == "refusal"
        )
        sure = sure or (subjects.named_job and not any(key in areas() for key in subjects.only_old))
        return Relation.REVERSES if sure else Relation.UNCLEAR
    if turning or (leaning and not only_old and clash.kind != "wording"):
        return Relation.REVERSES
    return (
        Relation.UNCLEAR
        if not only_old and (leaning or clash.kind != "wording")
        else Relation.APART
    )
