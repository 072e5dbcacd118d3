"""The audit log and the counts of use. Neither holds a memory's text."""

import time

import sqlalchemy as sa

from tideover.server import callers, models, tables
from tideover.server.callers import Caller
from tideover.server.database import upsert

AUDIT_PAGE = 100
USAGE_DAYS = 30
_DAY = 86400
_COUNTS = ("pushed", "pulled", "claims")


def audit(db: sa.Connection, caller: Caller, action: str, subject: str = "") -> None:
    audit_as(db, caller.organisation, caller.name, action, subject)


def audit_as(db: sa.Connection, organisation: str, actor: str, action: str, subject: str) -> None:
    entry = {"organisation": organisation, "actor": actor, "action": action, "subject": subject}
    db.execute(tables.audit.insert(), entry | {"at": time.time()})


def audit_entries(db: sa.Connection, caller: Caller, before: int) -> list[models.AuditEntry]:
    caller.require("manage", "admin")
    log = tables.audit
    query = log.select().filter_by(organisation=caller.organisation).order_by(log.c.n.desc())
    rows = db.execute((query.where(log.c.n < before) if before else query).limit(AUDIT_PAGE))
    return [models.AuditEntry(**row) for row in rows.mappings()]


def count(db: sa.Connection, project: str, member: str, what: str, amount: int) -> None:
    """Call it last in a transaction, since all of one member's requests wait for the same row."""
    row = {"project": project, "member": member, "day": int(time.time() // _DAY)}
    statement = upsert(db, tables.usage).on_conflict_do_update(
        index_elements=list(row), set_={what: tables.usage.c[what] + amount}
    )
    db.execute(statement, row | dict.fromkeys(_COUNTS, 0) | {what: amount})


def usage(db: sa.Connection, caller: Caller) -> list[models.Usage]:
    """Return the use of the projects that the caller can see, by UTC day."""
    names = {project.id: project.name for project in callers.visible_projects(db, caller)}
    counts = tables.usage
    rows = db.execute(
        sa.select(counts, tables.members.c.name)
        .join(tables.members)
        .where(counts.c.project.in_(names), counts.c.day > int(time.time() // _DAY) - USAGE_DAYS)
        .order_by(counts.c.day, counts.c.project, counts.c.member)
    )
    return [
        models.Usage(
            day=time.strftime("%Y-%m-%d", time.gmtime(row["day"] * _DAY)),
            project=names[row["project"]],
            member=row["name"],
            **{name: row[name] for name in _COUNTS},
        )
        for row in rows.mappings()
    ]
