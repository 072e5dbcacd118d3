"""The stored memories that are nearest to a text."""

from tideover.base.memory import Memory
from tideover.embedding import token_table
from tideover.store import memories, terms, vectors, words
from tideover.store.connection import Store
from tideover.store.corpora import MEMORIES


def neighbours(store: Store, text: str, limit: int) -> list[tuple[Memory, float | None]]:
    """Return active and superseded memories, nearest first, each with its cosine if known."""
    by_words = words.shortlist(store, MEMORIES, terms.parse(text), 2 * limit)
    table = token_table.load()
    probe = vectors.probe(store, table, table.embed(text) if table else None)
    cosines = probe.nearest_memories(50) if probe else {}
    near = sorted(cosines, key=lambda n: -cosines[n])[:limit]
    found = memories.by_number(store, [*by_words, *near])
    found = {n: m for n, m in found.items() if m.status in ("active", "superseded")}
    if probe:
        cosines |= probe.cosines_of(MEMORIES, {n: m.text for n, m in found.items()})
    best = max(by_words.values(), default=1.0)
    order = sorted(found, key=lambda n: -by_words.get(n, 0) / best - cosines.get(n, 0))
    return [(found[n], cosines.get(n)) for n in order[:limit]]
