"""What happened without changing a memory. The change log has the rest."""

from tideover.store.connection import Store

RECALLED = "recalled"  # subject: a memory's id
INJECTED = "injected"  # subject: the moment; amount: tokens
HOOK_RAN = "hook"  # subject: the moment; amount: milliseconds
MASKED = "masked"  # subject: the kind of value; amount: how many
COMPACTED = "compacted"
CALLED = "called"  # subject: an MCP tool or an API route


def note(
    store: Store, action: str, at: float, session: str = "", subject: str = "", amount: float = 1
) -> None:
    sql = "INSERT INTO activity (at, action, session, subject, amount) VALUES (?, ?, ?, ?, ?)"
    store.run(sql, (at, action, session, subject, amount))


def note_recalled(store: Store, memory_id: str, at: float, session: str) -> None:
    sql = "UPDATE memories SET uses = uses + 1, used_at = max(used_at, ?) WHERE id = ?"
    if store.run(sql, (at, memory_id)):
        note(store, RECALLED, at, session, memory_id)
