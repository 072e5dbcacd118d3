"""The rescue package: what a session must get back after compaction."""

from __future__ import annotations

from tideover.base.memory import Memory
from tideover.recall import history, start
from tideover.recall.package import Package, day
from tideover.recall.view import View
from tideover.store import memories, sessions

BRIEF_PREFACE = "Keep these settled points in the summary, with their reasons."


def fill(package: Package, view: View) -> None:
    session = sessions.get(view.store, view.session) if view.store else None
    if view.store and session:
        add_settled(package, view, up_to=0.85)
        for line in history.details(view.store, session):
            package.add_line("This session", line)
        add_settled(package, view)
    start.fill_with_memories(package, view)
    if view.store:
        sql = "SELECT text, tokens FROM quotes WHERE session = ? ORDER BY importance DESC LIMIT 60"
        for text, tokens in view.store.rows(sql, (view.session,)):
            package.add_line("The user also said", f'"{text}"', tokens + 2 if tokens else 0)


def add_settled(package: Package, view: View, up_to: float = 1.0) -> None:
    """Add what this session settled, the most costly to lose first."""
    settled = [m for store in view.stores for m in memories.sighted_in(store, view.session)]
    heading = f"Settled in this session, up to {day(max((m.said_at for m in settled), default=0))}"
    for memory in sorted(settled, key=_cost_of_losing, reverse=True):
        package.add_memory(heading, memory, "settled in this session", dated=False, up_to=up_to)


def _cost_of_losing(memory: Memory) -> float:
    return memory.importance + memory.pinned + memory.explicit + 0.5 * memory.priority
