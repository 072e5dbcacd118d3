"""Reading memories."""

from __future__ import annotations

from tideover.base import quickjson
from tideover.base.digests import digest
from tideover.base.memory import FIELDS, Memory
from tideover.store.connection import Store

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from tideover.store.connection import Values

#: What to select from `memories AS m` for `from_row`.
COLUMNS = ", ".join(f"m.{name}" for name in FIELDS)

_LISTS = tuple(name for name in FIELDS if isinstance(getattr(Memory, name), tuple))
_FLAGS = tuple(name for name in FIELDS if isinstance(getattr(Memory, name), bool))


def from_row(row: Sequence[Any]) -> Memory:
    memory = Memory()
    fields = vars(memory)
    fields.update(zip(FIELDS, row, strict=False))
    for name in _LISTS:
        fields[name] = () if fields[name] == "[]" else tuple(quickjson.loads(fields[name]))
    for name in _FLAGS:
        fields[name] = bool(fields[name])
    return memory


def select(store: Store, condition: str, values: Values = ()) -> list[Memory]:
    """Return the memories that meet an SQL condition, which may end in ORDER BY and LIMIT."""
    sql = f"SELECT {COLUMNS} FROM memories AS m WHERE {condition}"
    return [from_row(row) for row in store.rows(sql, values)]


def get(store: Store, memory_id: str) -> Memory | None:
    return next(iter(select(store, "id = ?", (memory_id,))), None)


def by_number(store: Store, numbers: Sequence[int]) -> dict[int, Memory]:
    """Return memories by the row numbers that the indexes know them by."""
    sql = f"SELECT {COLUMNS}, n FROM memories AS m WHERE n IN (SELECT value FROM json_each(?))"
    return {row[-1]: from_row(row) for row in store.rows(sql, (quickjson.dumps(numbers),))}


def with_prefix(store: Store, prefix: str, limit: int) -> list[Memory]:
    return select(store, "id >= ?1 AND id < ?1 || '~' ORDER BY id LIMIT ?2", (prefix, limit))


def worded_as(store: Store, text: str) -> list[Memory]:
    """Return the memories, of any status, that differ from `text` in case and spacing at most."""
    return select(store, "wording = ? ORDER BY said_at DESC", (wording(text),))


def sighted_in(store: Store, session: str) -> list[Memory]:
    """Return the active memories that were said or said again in a session, oldest first."""
    condition = "id IN (SELECT memory FROM sightings WHERE session = ?) AND +status = 'active'"
    return select(store, f"{condition} ORDER BY said_at, n", (session,))


def wording(text: str) -> str:
    return digest(" ".join(text.casefold().split()).rstrip(".!。"))
