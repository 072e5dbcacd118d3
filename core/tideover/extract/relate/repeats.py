"""Whether two statements say the same."""

from tideover.extract.relate.claims import Claim
from tideover.extract.relate.clashes import jobs_of

#: Shorter words that differ by a letter are different words.
_TYPO_LETTERS = 7
_TYPO_LIKENESS = 85


def same_claim(one: Claim, other: Claim) -> bool:
    """Tell whether both lay down the same, though one may add the loser or the reason."""
    if not one.clauses or not other.clauses or not agree(one, other):
        return False
    first, second = _laid_down(one), _laid_down(other)
    if not first & second:
        return False
    job, _ = jobs_of({key for key, _ in first & second})
    extra = [
        {pair for pair in a - b if pair[0] not in job}
        for a, b in ((first, second), (second, first))
    ]
    if any(extra) and not _is_typo(*extra):
        return False
    verbs = [{t.key for t in each.terms if t.part == "verbs"} for each in (one, other)]
    if all(verbs) and not verbs[0] & verbs[1]:
        return False
    if not any(clause.directs for each in (one, other) for clause in each.clauses):
        return one.mentions <= other.mentions or other.mentions <= one.mentions or any(extra)
    return True


def same_words(one: Claim, other: Claim) -> bool:
    """Tell whether they differ only in grammar, so that nothing is lost if one is dropped."""
    same = one.wording == other.wording and agree(one, other)
    return (
        same
        and {(t.key, t.refused) for t in one.terms} == {(t.key, t.refused) for t in other.terms}
        and same_claim(one, other)
    )


def agree(one: Claim, other: Claim) -> bool:
    """Tell whether their numbers, their negations and their order all allow them to be one."""
    numbers = [
        {key for key in each.mentions if key[0] == "#" or key.isdigit()} for each in (one, other)
    ]
    if numbers[0] - numbers[1] and numbers[1] - numbers[0]:
        return False
    upheld = [{t.key for t in each.terms if not t.refused} for each in (one, other)]
    refused = [
        {t.key for t in each.terms} - kept for each, kept in zip((one, other), upheld, strict=True)
    ]
    if refused[0] & upheld[1] or refused[1] & upheld[0]:
        return False
    for link in ("around", "than", "to", "from", "into", "for"):
        a, b = ({t.key for t in each.terms if t.link == link} for each in (one, other))
        if (a - b) & upheld[1] and (b - a) & upheld[0]:
            return False
    return True


def _laid_down(claim: Claim) -> set[tuple[str, bool]]:
    return {
        (term.key, term.refused)
        for clause in claim.clauses
        for term in clause.terms
        if term.part != "verbs"
        and (not term.refused or clause.forbids or not (term.chosen or term.part == "option"))
    }


def _is_typo(one: set[tuple[str, bool]], other: set[tuple[str, bool]]) -> bool:
    if len(one) != 1 or len(other) != 1:
        return False
    ((a, a_refused),), ((b, b_refused),) = one, other
    if a_refused != b_refused or not (a + b).isalpha() or min(len(a), len(b)) < _TYPO_LETTERS:
        return False
    if a[:2] != b[:2] or abs(len(a) - len(b)) > 1:
        return False
    from rapidfuzz.fuzz import ratio

    return ratio(a, b) >= _TYPO_LIKENESS


def is_within(part: Claim, whole: Claim) -> bool:
    """Tell whether `whole` upholds all that `part` does."""
    upheld = {term.key for term in part.terms if not term.refused}
    return bool(upheld) and upheld <= {term.key for term in whole.terms if not term.refused}


def retells(earlier: Claim, later: Claim) -> bool:
    """Tell whether two lines of one conversation are much the same in other words."""
    shared = len(earlier.mentions & later.mentions)
    least = min(len(earlier.mentions), len(later.mentions))
    return shared >= 5 and shared >= 0.7 * least and agree(earlier, later)
