"""A passing order that is given in session after session is a rule."""

from collections.abc import Sequence

from tideover.base.memory import Memory
from tideover.capture.settling import outcomes
from tideover.capture.settling.weighing import RECURRING
from tideover.store import memory_writes
from tideover.store.connection import Store

#: Twice may be chance.
SESSIONS = 3


def promote_if_recurring(store: Store, order: Memory, twins: Sequence[Memory]) -> Memory:
    others = [
        twin
        for twin in twins
        if twin.scope == "session" and twin.speaker != "agent" and twin.status != "superseded"
    ]
    sessions = {each.session for each in (order, *others)}
    if order.speaker == "agent" or len(sessions) < SESSIONS:
        return order
    # The prefix keeps "skip the tests this time" from reading as an order for today.
    rule = memory_writes.change(
        store,
        order,
        "promote",
        text=RECURRING + order.text,
        kind="rule",
        scope="repository",
        confirmations=len(sessions) - 1,
        confirmed_at=max(each.confirmed_at for each in (order, *others)),
    )
    for other in others:
        outcomes.absorb(store, other, rule)
    return rule
