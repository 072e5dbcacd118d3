"""A count of erasures, by which other processes notice one that happened while they worked."""

from tideover.store.connection import Store


def note(store: Store) -> None:
    store.set_meta("erased", count(store) + 1)


def count(store: Store) -> int:
    return int(store.meta("erased") or 0)


def are_unscrubbed(store: Store) -> bool:
    return count(store) != (store.meta("scrubbed") or 0)


def note_scrubbed(store: Store, up_to: int) -> None:
    store.set_meta("scrubbed", up_to)
