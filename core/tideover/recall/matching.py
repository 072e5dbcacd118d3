"""How well the rows of one corpus match a query, by words and by meaning."""

from __future__ import annotations

from tideover.base import quickjson
from tideover.base.errors import SetupError
from tideover.embedding import token_table
from tideover.store import bm25, terms, vectors
from tideover.store.connection import Store
from tideover.store.corpora import Corpus

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection

    from tideover.recall.hits import Parts

_LONGEST_QUERY = 10_000
#: With no word in common, a row is a hit only from this cosine up.
MEANING_FLOOR = 0.3


class Query:
    def __init__(self, text: str) -> None:
        self.text = text.strip()[:_LONGEST_QUERY]
        self.terms = terms.parse_all(self.text)
        self.table = token_table.load() if self.terms else None
        #: How far the model can be trusted with this text, from 0 to 1.
        self.fluency = self.table.fluency(self.text) if self.table else 0.0
        self.vector = self._embed() if self.fluency else None

    def _embed(self) -> bytes | None:
        if self.table is None or self.table.complete:
            return self.table.embed(self.text) if self.table else None
        from tideover.embedding import bulk

        try:
            return bulk.embed(bulk.load(self.table.folder), [self.text])[0]
        except SetupError:
            return None  # the worker reports it


class Filter:
    """Conditions on a corpus's table, which they call `r`."""

    def __init__(self) -> None:
        self._conditions: list[str] = []
        self.values: list[object] = []

    def add(self, condition: str, value: object) -> None:
        """Add a condition with one parameter, unless the value is empty."""
        if isinstance(value, str):
            value = value.encode("utf-8", "replace").decode()
        if value:
            self._conditions.append(condition)
            self.values.append(value)

    @property
    def sql(self) -> str:
        return " AND ".join(self._conditions)


def match(store: Store, corpus: Corpus, query: Query, only: Filter, count: int) -> dict[int, Parts]:
    by_words = bm25.add_up(bm25.score_terms(store, corpus, query.terms, only.sql, only.values))
    top = bm25.best(by_words, count)
    probe = vectors.probe(store, query.table, query.vector)
    cosines = probe.nearest(corpus, count, only.sql, only.values) if probe else {}
    if probe:
        cosines |= probe.cosines_of(corpus, texts(store, corpus, top))
    best = max(by_words.values(), default=1.0)
    return {
        n: {"words": 0.5 * by_words.get(n, 0) / best, "meaning": max(cosines.get(n, 0), 0)}
        for n in {*top, *cosines}
        if n in by_words or cosines[n] * query.fluency >= MEANING_FLOOR
    }


def texts(store: Store, corpus: Corpus, numbers: Collection[int]) -> dict[int, str]:
    """Return the texts of some rows, in the order given."""
    sql = (
        f"SELECT n, text FROM json_each(?) CROSS JOIN {corpus.table} ON n = value AND text NOTNULL"
    )
    return dict(store.rows(sql, (quickjson.dumps(list(numbers)),)))
