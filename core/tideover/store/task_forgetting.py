"""Erasing tasks, and the words of a forgotten memory from them."""

from tideover.store import changes
from tideover.store.connection import Store
from tideover.store.merge import FORGET
from tideover.store.task_rows import TASK


def forget(store: Store, task_id: str) -> None:
    """Erase a task and its history. Call `forgetting.scrub` once that is committed."""
    changes.record(store, TASK, task_id, FORGET, {})


def forget_made_from(store: Store, memory_id: str) -> None:
    """Erase the task that a followup became, since its title is the followup's text."""
    sql = "SELECT id FROM tasks WHERE source = ? AND source != ''"
    for task_id in store.column(sql, (memory_id,)):
        forget(store, task_id)
