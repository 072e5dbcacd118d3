"""Turning findings into memories: a new one, a repeat of an old one, or its reversal.

Most turns settle nothing, so the steps, with their word lists, are imported when one does.
"""

import os
import time
from collections.abc import Sequence
from typing import Any

from tideover.base.findings import Extraction, Finding
from tideover.base.memory import Memory
from tideover.capture.settling import remarks
from tideover.capture.settling.sightings import Source
from tideover.store import connection
from tideover.store.connection import Store

__all__ = ["Source", "settle", "settle_one", "withdraw"]


def settle(store: Store, source: Source, extraction: Extraction) -> None:
    """Apply an extraction, inside the caller's transaction. Doing it twice changes nothing."""
    # What is said in one repository does not overturn the user's rules for all of them.
    is_users = store.folder == connection.user_folder()
    fresh = range(len(source.turns) if is_users else source.fresh, len(source.turns))
    remarked = [remark for index in fresh for remark in remarks.of_turn(index, source.turns[index])]
    replies = {index for index in fresh if index and remarks.is_own(source.turns[index])}
    reacts = (source.settled_before(store, i, source.exchange_before(i)) for i in replies)
    if extraction.findings or extraction.retractions or remarked or any(reacts):
        from tideover.capture.settling import steps

        steps.settle_in_order(store, source, extraction, remarked, replies)


def settle_one(store: Store, finding: Finding, **fields: Any) -> Memory:
    """Store a memory on purpose, and return it, or else the memory that it repeats.

    `fields` override the finding's. It overturns another only if it says so in plain words.
    """
    from tideover.capture.settling import placing, weighing

    given = {"id": os.urandom(10).hex(), "said_at": time.time(), "explicit": True} | fields
    new = placing.draft(finding, **given)
    with store.writing():
        bearing = placing.bearing_of(store, new, weighing.Setting(cautious=True))
        return placing.place(store, new, bearing, cautious=True)


def withdraw(store: Store, session: str, numbers: Sequence[int]) -> None:
    """Retire what only these turns had settled, since the person has rewound them."""
    from tideover.capture.settling import retractions

    retractions.withdraw(store, session, numbers)
