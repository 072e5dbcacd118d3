"""The slow half of indexing, left to the worker: vectors, and true token counts."""

import os
import time
from collections.abc import Callable, Sequence

from tideover.base import faults
from tideover.base.errors import SetupError
from tideover.embedding import places, token_table, vocabulary
from tideover.embedding.token_table import CHARACTERS, TokenTable
from tideover.store import index, sketches
from tideover.store.connection import Store
from tideover.store.corpora import CORPORA, MEMORIES, Corpus
from tideover.store.vectors import MODEL

_BATCH = 1000
#: The token table gives the same vectors, and for this few rows sooner than model2vec loads.
_FEW = 24
_UNCOUNTED = (
    (
        "SELECT text, n FROM memories WHERE NOT tokens_counted LIMIT ?",
        "UPDATE memories SET tokens = ?, tokens_counted = 1 WHERE text = ? AND n = ?",
    ),
    (
        "SELECT text, session, turn, clause FROM quotes WHERE tokens IS NULL LIMIT ?",
        "UPDATE quotes SET tokens = ? WHERE text = ? AND session = ? AND turn = ? AND clause = ?",
    ),
)

Embed = Callable[[Sequence[str]], list[bytes | None]]


def catch_up(store: Store, seconds: float) -> bool:
    """Work for about `seconds`, outside any transaction. Return whether nothing is left to do.

    Each batch is computed without the write lock and committed by itself, newest rows first.
    """
    deadline = time.monotonic() + seconds
    try:
        embedded = embed(store, CORPORA, deadline)
    except SetupError as error:  # a broken model must not stop the capture that called us
        faults.record("embedding", error, store.folder)
        embedded = True
    return _count_tokens(store, deadline) and embedded


def embed(store: Store, corpora: Sequence[Corpus], deadline: float) -> bool:
    """Embed waiting rows until a time of `time.monotonic`. Return whether all are done."""
    table = _model(store)
    if table is None:
        return True
    embedder, first = None, True
    for corpus in corpora:
        while waiting := _waiting(store, corpus):
            if not first and time.monotonic() >= deadline:
                return False
            first = False
            if len(waiting) <= _FEW and table.complete:
                vectors = [table.embed(text) for _, text in waiting]
            else:
                embedder = embedder or _bulk_embedder(table)
                vectors = embedder([text for _, text in waiting])
            with store.writing():
                if store.meta(MODEL) != table.id:
                    return False  # the model changed again meanwhile
                _save(store, corpus, dict(zip(waiting, vectors, strict=True)))
    return True


def _model(store: Store) -> TokenTable | None:
    if places.named_folder():
        from tideover.embedding import fetch

        fetch.adopt_named_folder()
    table = token_table.load()
    if table and store.meta(MODEL) != table.id:
        with store.writing():
            if store.meta(MODEL) != table.id:
                index.discard_vectors(store)
                store.set_meta(MODEL, table.id)
    return table


def _bulk_embedder(table: TokenTable) -> Embed:
    from tideover.embedding import bulk

    model = bulk.load(table.folder)
    return lambda texts: bulk.embed(model, texts)


def _waiting(store: Store, corpus: Corpus) -> list[tuple[int, str]]:
    return store.rows(
        f"SELECT n, substr(text, 1, ?) FROM unembedded CROSS JOIN {corpus.table} USING (n)"
        " WHERE corpus = ? AND text NOTNULL ORDER BY n DESC LIMIT ?",
        (CHARACTERS, corpus.table, _BATCH),
    )


def _save(store: Store, corpus: Corpus, vectors: dict[tuple[int, str], bytes | None]) -> None:
    """Store the vectors of the rows that were neither edited nor forgotten in the meantime."""
    still = sorted(vectors.keys() & set(_waiting(store, corpus)))
    fresh = {row[0]: vector for row in still if (vector := vectors[row])}
    store.run_many(f"REPLACE INTO {corpus.vectors} VALUES (?, ?)", fresh.items())
    if corpus is MEMORIES:
        sketches.add(store, fresh)
    sql = "DELETE FROM unembedded WHERE corpus = ? AND n = ?"
    store.run_many(sql, [(corpus.table, n) for n, _ in still])


def _count_tokens(store: Store, deadline: float) -> bool:
    if not os.path.exists(places.vocabulary_file()):
        return True
    count = None
    for select, update in _UNCOUNTED:
        while rows := store.rows(select, (_BATCH,)):
            if count and time.monotonic() >= deadline:
                return False
            count = count or vocabulary.counter()
            if count is None:
                return True
            counted = [(count(row[0]), *row) for row in rows]
            with store.writing():
                store.run_many(update, counted)
    return True
