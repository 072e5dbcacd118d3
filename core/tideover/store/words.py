"""Finding rows by their words."""

from __future__ import annotations

from math import log

from tideover.store.connection import Store
from tideover.store.corpora import TOKENIZER, Corpus
from tideover.store.terms import Term

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

_FTS5_QUERY = 1


def size(store: Store, corpus: Corpus) -> int:
    """Return about how many rows there are, without counting them."""
    return int(store.value(f"SELECT coalesce(max(n), 0) FROM {corpus.table}"))


def rarity(holders: float, total: float) -> float:
    """BM25's inverse document frequency, in the form that stays above zero."""
    return log(1 + (max(total - holders, 0) + 0.5) / (holders + 0.5))


def holders(store: Store, corpus: Corpus, match: str, most: int) -> list[int]:
    """Return the newest rows that match, in a time that does not grow with the store."""
    sql = f"SELECT rowid FROM {corpus.words}(?) ORDER BY rowid DESC LIMIT ?"
    return store.column(sql, (match, most))


def stems(store: Store, document: str) -> list[str]:
    """Return a document's words as the index spells them."""
    tokenize = store.db.fts5_tokenizer(TOKENIZER[0], list(TOKENIZER[1:]))
    return tokenize(  # type: ignore[return-value]
        document.encode(), _FTS5_QUERY, None, include_offsets=False, include_colocated=False
    )


def shortlist(store: Store, corpus: Corpus, terms: Sequence[Term], count: int) -> dict[int, float]:
    total = size(store, corpus)
    scores: dict[int, float] = {}
    for term in terms:
        rows = holders(store, corpus, term.match, 200)
        worth = term.weight * rarity(len(rows), total)
        for n in rows:
            scores[n] = scores.get(n, 0.0) + worth
    return {n: scores[n] for n in sorted(scores, key=scores.__getitem__, reverse=True)[:count]}


def count(store: Store, corpus: Corpus, match: str) -> int:
    return int(store.value(f"SELECT count(*) FROM {corpus.words}(?)", (match,)))
