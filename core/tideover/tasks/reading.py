"""Reading tasks."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from tideover.base import quickjson
from tideover.base.digests import digest
from tideover.base.errors import InvalidInputError, NotFoundError
from tideover.store.connection import Store
from tideover.tasks.leases import AMONG, ORDER, UNCLAIMED, Leases

OPEN_STATES = ("claimed", "ready", "blocked")
STATES = (*OPEN_STATES, "done", "archived")

_SHORTEST_PREFIX = 3
_COLUMNS = (
    "id, title, status, blocked, priority, holder, claimant, claimed_at, lease,"
    " notes, memories, rivals, created_at, updated_at, origin"
)


class Note(NamedTuple):
    at: float
    by: str
    text: str


class Claim(NamedTuple):
    #: Who made it: a session's id, "user", or a name from the team's server.
    by: str
    #: The session whose hooks renew it. Empty if it simply runs out.
    session: str
    #: When it lapses unless it is renewed.
    until: float


class Task(NamedTuple):
    """A snapshot of a task. Times are seconds since the epoch."""

    id: str
    title: str
    #: One of `STATES`.
    state: str
    #: From -2 to 2. Higher is handed out first.
    priority: int
    #: The ids of the tasks that it comes after, and of those among them that are still open.
    after: tuple[str, ...]
    waiting_for: tuple[str, ...]
    claim: Claim | None
    notes: tuple[Note, ...]
    #: The ids of the memories that are linked to it.
    memories: tuple[str, ...]
    #: Other titles that were written at the same time elsewhere.
    rivals: tuple[str, ...]
    created_at: float
    updated_at: float
    #: Whose it is, if it came from someone else through a server.
    origin: str

    @property
    def hash(self) -> str:
        """Differs once the title or the priority does, which an edit would overwrite."""
        return digest(self.id, self.title, str(self.priority))


def resolve(store: Store | None, prefix: str) -> str:
    """Return the id of the one task whose id begins so."""
    prefix = prefix.strip().lower().encode("utf-8", "replace").decode()
    sql = "SELECT id FROM tasks WHERE id >= ?1 AND id < ?1 || '~' ORDER BY id LIMIT 4"
    found: list[str] = []
    if store and len(prefix) >= _SHORTEST_PREFIX:
        found = store.column(sql, (prefix,))
    if len(found) == 1:
        return found[0]
    if found:
        raise InvalidInputError(
            f"{prefix} begins several ids: {', '.join(each[:12] for each in found)}.",
            remedy="Give more of the id.",
        )
    raise NotFoundError(
        f"No task has the id {prefix[:40]!r}.",
        remedy="`tideover task list` shows the ids. The first few characters are enough.",
    )


def get(leases: Leases, task_id: str) -> Task | None:
    return next(iter(select(leases, "id = ?", (task_id,))), None)


def select(leases: Leases, condition: str, values: Any = ()) -> list[Task]:
    rows = leases.store.rows(f"SELECT {_COLUMNS} FROM tasks WHERE {condition}", values)
    return [_task(leases, row) for row in rows]


def in_state(leases: Leases, state: str, limit: int, offset: int = 0) -> list[Task]:
    """Return open tasks in the order in which they are handed out, and others newest first."""
    values = {"limit": limit, "offset": offset, "end": limit + offset, "state": state}
    cut = "LIMIT :limit OFFSET :offset"
    if state not in OPEN_STATES:
        return select(leases, f"status = :state ORDER BY updated_at DESC, n DESC {cut}", values)
    if state == "ready":
        numbers = quickjson.dumps(leases.ready(limit, offset))
        return select(leases, f"{AMONG} ORDER BY {ORDER}", {"numbers": numbers})
    values["numbers"] = quickjson.dumps(leases.lapsed())
    if state == "claimed":
        among = f"SELECT n FROM tasks INDEXED BY tasks_by_lease WHERE lease > 0 AND NOT {AMONG}"
    else:
        among = (
            f"SELECT * FROM (SELECT n FROM {UNCLAIMED} AND blocked = 1 ORDER BY {ORDER} LIMIT :end)"
            f" UNION ALL SELECT n FROM tasks WHERE {AMONG} AND blocked"
        )
    return select(leases, f"n IN ({among}) ORDER BY {ORDER} {cut}", values)


def counts(leases: Leases) -> dict[str, int]:
    store, lapsed = leases.store, leases.lapsed()
    found = dict.fromkeys(STATES, 0)
    values = {"numbers": quickjson.dumps(lapsed)}
    for source in (UNCLAIMED, f"tasks WHERE {AMONG}"):
        for blocked, count in store.rows(
            f"SELECT blocked, count(*) FROM {source} GROUP BY 1", values
        ):
            found["blocked" if blocked else "ready"] += count
    found["claimed"] = store.value("SELECT count(*) FROM tasks WHERE lease > 0") - len(lapsed)
    for status in STATES[len(OPEN_STATES) :]:
        found[status] = store.value("SELECT count(*) FROM tasks WHERE status = ?", (status,))
    return found


def held_by(leases: Leases, session: str) -> list[Task]:
    tasks = select(leases, f"holder = ? AND holder != '' ORDER BY {ORDER}", (session,))
    return [task for task in tasks if task.claim]


def _task(leases: Leases, row: Sequence[Any]) -> Task:
    task_id, title, status, blocked, priority, holder, claimant, claimed_at, lease = row[:9]
    notes, memories, rivals = (() if text == "[]" else quickjson.loads(text) for text in row[9:12])
    until = leases.end(holder, claimed_at, lease)
    after = leases.store.rows(
        "SELECT after, pending FROM dependencies"
        " WHERE task = ? AND (pending OR after IN (SELECT id FROM tasks))",
        (task_id,),
    )
    return Task(
        task_id,
        title,
        status if status != "open" else "claimed" if until else "blocked" if blocked else "ready",
        priority,
        tuple(other for other, _ in after),
        tuple(other for other, pending in after if pending),
        Claim(claimant, holder, until) if until else None,
        tuple(Note(*note) for note in notes),
        tuple(memories),
        tuple(rivals),
        *row[12:],
    )
