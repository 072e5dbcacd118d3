"""Turning findings into memories: a new one, a repeat of an old one, or its reversal."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from tideover.base.digests import digest
from tideover.base.findings import Extraction, Finding
from tideover.base.memory import Memory
from tideover.base.turns import Turn
from tideover.store import changes, forgetting, memories, memory_writes
from tideover.store.connection import Store


class Source(NamedTuple):
    """Where findings came from. `numbers` has the journal's number for each of `turns`."""

    harness: str
    session: str
    branch: str
    turns: Sequence[Turn]
    numbers: Sequence[int]


def settle(store: Store, source: Source, extraction: Extraction) -> None:
    """Apply an extraction, inside the caller's transaction. Doing it twice changes nothing."""
    for finding in extraction.findings:
        _settle_finding(store, source, finding)


def settle_one(store: Store, finding: Finding, **fields: Any) -> Memory:
    """Store a memory on purpose, and return it, or the memory that it repeats."""
    import time

    own = finding._asdict()
    for name in ("turn", "clause", "reverses", "features"):
        del own[name]
    with store.writing():
        for same in memories.worded_as(store, finding.text):
            if same.status == "active":
                return memory_writes.confirm(store, same, time.time())
        return memory_writes.add(store, fields.pop("id", ""), **(own | {"explicit": True} | fields))


def withdraw(store: Store, session: str, numbers: Sequence[int]) -> None:
    """Retire what only these turns had settled, since the person has rewound them."""
    for n in numbers:
        sql = "id IN (SELECT memory FROM sightings WHERE session = ? AND turn = ?)"
        for memory in memories.select(store, f"{sql} AND confirmations = 0", (session, n)):
            memory_writes.change(store, memory, "withdraw", status="archived")


def _settle_finding(store: Store, source: Source, finding: Finding) -> None:
    turn = source.turns[finding.turn]
    # Without the session in it, so that a forked session's copy of the turn is no repeat.
    sighting = digest(source.harness, turn.key, turn.text, str(finding.clause))
    memory_id = store.value("SELECT memory FROM sightings WHERE id = ?", (sighting,))
    if changes.is_forgotten(store, sighting) or forgetting.was_forgotten(
        store, finding.text, turn.at
    ):
        return
    if not memory_id:
        same = [m for m in memories.worded_as(store, finding.text) if m.status == "active"]
        if same:
            memory_id = memory_writes.confirm(store, same[0], turn.at).id
        else:
            fields = finding._asdict()
            for name in ("turn", "clause", "reverses", "features"):
                del fields[name]
            memory_id = memory_writes.add(
                store,
                sighting,
                **fields,
                said_at=turn.at,
                harness=source.harness,
                session=source.session,
                branch=source.branch,
            ).id
    number = source.numbers[finding.turn]
    memory_writes.sight(store, sighting, source.session, memory_id, number, turn.at)
