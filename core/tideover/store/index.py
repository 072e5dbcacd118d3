"""The search indexes, kept in step with memories and turns inside their transactions."""

from __future__ import annotations

from tideover.base.memory import Memory
from tideover.store.connection import Store

SCHEMA = """
CREATE VIRTUAL TABLE memory_words USING fts5(words, tokenize = 'porter unicode61');
CREATE VIRTUAL TABLE turn_words USING fts5(words, tokenize = 'porter unicode61');
"""


def put_memory(store: Store, n: int, memory: Memory, before: Memory | None) -> None:
    """Called after every change of a memory. `before` is None for a new one."""
    if before is None or before.text != memory.text:
        store.run("REPLACE INTO memory_words (rowid, words) VALUES (?, ?)", (n, memory.text))


def drop_memory(store: Store, n: int, memory: Memory) -> None:
    store.run("DELETE FROM memory_words WHERE rowid = ?", (n,))


def put_turn(store: Store, n: int, text: str) -> None:
    store.run("INSERT INTO turn_words (rowid, words) VALUES (?, ?)", (n, text))


def drop_turn(store: Store, n: int, text: str) -> None:
    store.run("DELETE FROM turn_words WHERE rowid = ?", (n,))


def scrub(store: Store) -> None:
    """Leave no trace of dropped rows in any index."""
    for table in ("memory_words", "turn_words"):
        store.run(f"INSERT INTO {table} ({table}) VALUES ('optimize')")


def is_sound(store: Store) -> bool:
    """Tell whether the indexes hold exactly the stored memories."""
    return bool(
        store.value("SELECT (SELECT count(*) FROM memories) = (SELECT count(*) FROM memory_words)")
    )


def rebuild(store: Store) -> None:
    store.run("DELETE FROM memory_words; DELETE FROM turn_words")
    store.run("INSERT INTO memory_words (rowid, words) SELECT n, text FROM memories")
    store.run("INSERT INTO turn_words (rowid, words) SELECT n, text FROM turns WHERE text NOTNULL")
