"""A count of erasures, by which other processes notice one that happened while they worked."""

from tideover.store.connection import Store


def note(store: Store) -> None:
    store.set_meta("erased", count(store) + 1)


def count(store: Store) -> int:
    return int(store.meta("erased") or 0)
