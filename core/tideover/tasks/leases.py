"""How long claims hold, and so which tasks are ready. Nothing is written when a claim lapses."""

from __future__ import annotations

import time

from tideover.base import quickjson
from tideover.base.repository import Repository
from tideover.store.connection import Store
from tideover.tasks import presence

DEFAULT_SECONDS = 30 * 60
LONGEST_SECONDS = 24 * 3600
#: The order in which tasks are handed out.
ORDER = "priority DESC, created_at, n"
UNCLAIMED = "tasks INDEXED BY tasks_unclaimed WHERE status = 'open' AND lease = 0"
AMONG = "n IN (SELECT value FROM json_each(:numbers))"

_CLAIMS = "SELECT n, holder, claimed_at, lease FROM tasks WHERE"
_NEXT_HOLDER = "SELECT holder FROM tasks WHERE holder > ? AND holder != '' ORDER BY holder LIMIT 1"


class Leases:
    """The claims as they stand at one moment."""

    def __init__(self, store: Store, repository: Repository) -> None:
        self.store = store
        self.now = time.time()
        self._repository = repository
        self._renewals: dict[str, float | None] = {}

    def end(self, holder: str, claimed_at: float, lease: float) -> float:
        """Return when a claim runs out unless it is renewed; 0 if it no longer holds."""
        renewed = self._renewed(holder) if holder else 0.0
        end = 0.0 if renewed is None else max(claimed_at, renewed) + lease
        return end if lease and end > self.now else 0.0

    def lapsed(self) -> list[int]:
        """Return the numbers of the open tasks whose claim no longer holds."""
        rows = self.store.rows(f"{_CLAIMS} lease > 0 AND claimed_at + lease <= ?", (self.now,))
        holder = ""
        while holder := self.store.value(_NEXT_HOLDER, (holder,)):
            if self._renewed(holder) is None:
                rows += self.store.rows(f"{_CLAIMS} holder = ? AND holder != ''", (holder,))
        return sorted({n for n, *claim in rows if not self.end(*claim)})

    def ready(self, limit: int, offset: int = 0) -> list[int]:
        """Return the numbers of the tasks that can be claimed, in order."""
        columns = "SELECT n, priority, created_at FROM"
        return self.store.column(
            f"SELECT * FROM ({columns} {UNCLAIMED} AND blocked = 0 ORDER BY {ORDER} LIMIT :end)"
            f" UNION ALL {columns} tasks WHERE {AMONG} AND NOT blocked"
            f" ORDER BY {ORDER} LIMIT :limit OFFSET :offset",
            {
                "numbers": quickjson.dumps(self.lapsed()),
                "end": limit + offset,
                "limit": limit,
                "offset": offset,
            },
        )

    def _renewed(self, session: str) -> float | None:
        """Return when a session's hooks last ran here (0 if never), or None if it is over."""
        if session not in self._renewals:
            seen = presence.get(self._repository, session)
            self._renewals[session] = 0.0 if not seen else None if seen.is_over() else seen.at
        return self._renewals[session]
