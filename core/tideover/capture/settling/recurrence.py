"""A passing order that is given in session after session is a rule."""

import re
from collections.abc import Sequence

from tideover.base.memory import Memory
from tideover.capture.settling import outcomes
from tideover.capture.settling.weighing import RECURRING
from tideover.store import memory_writes
from tideover.store.connection import Store

#: Twice may be chance.
SESSIONS = 3
#: "Don't commit yet" and "don't commit these changes" may be about different moments.
_SESSIONS_REWORDED = 5


def promote_if_recurring(store: Store, order: Memory, twins: Sequence[Memory]) -> Memory:
    others = [
        twin
        for twin in twins
        if twin.scope == "session" and twin.speaker != "agent" and twin.status != "superseded"
    ]
    sessions = {each.session for each in (order, *others)}
    alike = {each.session for each in (order, *others) if _is_worded_alike(each.text, order.text)}
    if order.speaker == "agent" or (len(alike) < SESSIONS and len(sessions) < _SESSIONS_REWORDED):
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


def _is_worded_alike(one: str, other: str) -> bool:
    a, b = (
        set(re.findall(r"\w+", text.lower().replace("do not", "don't"))) for text in (one, other)
    )
    return len(a & b) >= 0.6 * len(a | b)
