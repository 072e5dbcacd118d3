"""Forgiving typos: a word that no row holds stands for the indexed word that is nearly it."""

from __future__ import annotations

from tideover.base import word_frequency
from tideover.store import splitting, words
from tideover.store.connection import Store
from tideover.store.corpora import Corpus

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

_SHORTEST = 4
_MOST_WORDS = 6
#: Up to this many rows, listing every indexed word is quick enough to catch a wrong first letter.
_SMALL_CORPUS = 5000
#: The stem of a stem may be shorter still. With one of these endings it comes out as itself.
_ENDINGS = ("", "e", "s", "ing")


def corrections(
    store: Store, corpus: Corpus, asked: Iterable[str], is_a_word: Callable[[str], bool]
) -> dict[str, str]:
    """Return what was probably meant by those of some words that no row holds.

    A true word is no typo, but it may be the beginning of a longer one, as "auth" is.
    """
    possible = (word for word in asked if len(word) >= _SHORTEST and word.isalpha())
    missing = [word for word in possible if not words.holders(store, corpus, f'"{word}"', 1)]
    if not missing:
        return {}
    listing = f"temp.{corpus.words}_list"
    store.run(
        f"CREATE VIRTUAL TABLE IF NOT EXISTS {listing} USING fts5vocab(main, {corpus.words}, row)"
    )

    def beginning(letters: str) -> dict[str, int]:
        sql = f"SELECT term, doc FROM {listing} WHERE term >= ?1 AND term <= ?1 || char(1114111)"
        return dict(store.rows(sql, (letters,)))

    stemmer, found = words.Stemmer(store), {}
    is_small = words.size(store, corpus) <= _SMALL_CORPUS
    for word in missing[:_MOST_WORDS]:
        stem = stemmer.stems(word).strip()
        meant = ""
        if word not in word_frequency.common() and not is_a_word(word):
            meant = _nearest(word, stem, beginning("" if is_small else stem[:1]))
        if not meant and (
            len(stem) > 5 or word not in word_frequency.common() or not is_a_word(word)
        ):
            longer = beginning(stem if len(stem) > 5 else word)
            meant = max(longer, key=longer.__getitem__, default="")
        if spelling := meant and _as_written(store, corpus, stemmer, meant):
            found[word] = spelling
    return found


def _nearest(word: str, stem: str, indexed: dict[str, int]) -> str:
    """Return the stem that is the fewest slips away; of several, the commonest."""
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    allowed = 1 if len(word) < 9 else 2
    # A slip in the ending stops the stemmer, so the word is also tried with its ending cut off.
    forms = {word, stem, *(word[:-cut] for cut in range(1, 6) if len(word) - cut >= 5)}
    near = [
        (slips + (0 if form in (word, stem) else 0.7 + 0.1 * (len(word) - len(form))), each)
        for form in forms
        for each, slips, _ in process.extract(
            form, list(indexed), scorer=OSA.distance, score_cutoff=allowed, limit=None
        )
        if each.isalpha() and len(each) >= 3 and (form in (word, stem) or not slips)
    ]
    return min(near, key=lambda pair: (pair[0], -indexed[pair[1]], pair[1]), default=(0, ""))[1]


def _as_written(store: Store, corpus: Corpus, stemmer: words.Stemmer, stem: str) -> str:
    """Return a word with the given stem, if possible as some row spells it."""
    spellings = [stem + end for end in _ENDINGS if stemmer.stems(stem + end) == f" {stem} "]
    for n in words.holders(store, corpus, f'"{spellings[0]}"', 1) if spellings else ():
        text = store.value(f"SELECT text FROM {corpus.table} WHERE n = ?", (n,)) or ""
        alike = (word for word in splitting.document(text).split() if word[0] == stem[0])
        return next((w for w in alike if stemmer.stems(w) == f" {stem} "), spellings[0])
    return ""
