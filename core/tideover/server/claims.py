"""Granting each task to one claimer at a time, for a lease."""

import time
from collections.abc import Sequence

import sqlalchemy as sa

from tideover.server import records
from tideover.server.callers import Caller
from tideover.server.database import among, upsert
from tideover.server.models import ClaimRequest, Grant, PushedChange
from tideover.server.tables import tasks


def grant(db: sa.Connection, caller: Caller, project: str, asked: ClaimRequest, seen: int) -> Grant:
    """Grant the first task that is free, and has not changed since the place `seen` in the log.

    The claimer knows all that the log says of such a task, and it offers only ready ones.
    """
    now = time.time()
    offered = sa.select(tasks.c.id).where(
        tasks.c.project == project, among(db, tasks.c.id, asked.tasks)
    )
    is_free = tasks.c.held_until <= now
    find = sa.func.instr if db.dialect.name == "sqlite" else sa.func.strpos
    order = find(f",{','.join(asked.tasks)},", "," + tasks.c.id + ",")
    # A renewal waits for its own row. Skipping it would grant a second task on one ticket.
    own = db.scalar(offered.filter_by(ticket=asked.ticket).limit(1).with_for_update())
    task = own or db.scalar(
        offered.where(is_free, tasks.c.changed <= seen)
        .order_by(order)
        .limit(1)
        .with_for_update(skip_locked=True)
    )
    if task is None:
        return Grant(task=None, retry=db.scalar(offered.where(is_free).limit(1)) is not None)
    held = {"ticket": asked.ticket, "held_until": now + asked.lease}
    db.execute(tasks.update().filter_by(project=project, id=task).values(held))
    if not own:
        records.count(db, project, caller.id, "claims", 1)
    return Grant(task=task, retry=False)


def follow(db: sa.Connection, project: str, placed: Sequence[tuple[int, PushedChange]]) -> None:
    """Note which tasks changed, and end the claims that those changes release."""
    if not placed:
        return
    latest = {change["subject"]: seq for seq, change in placed}
    insert = upsert(db, tasks)
    db.execute(
        insert.on_conflict_do_update(
            index_elements=["project", "id"], set_={"changed": insert.excluded.changed}
        ),
        [
            {"project": project, "id": task, "changed": seq, "ticket": "", "held_until": 0}
            for task, seq in latest.items()
        ],
    )
    for _, change in placed:
        if ticket := change.get("releases"):
            claim = tasks.update().filter_by(project=project, id=change["subject"], ticket=ticket)
            db.execute(claim.values(ticket="", held_until=0))
