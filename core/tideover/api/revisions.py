"""Reading the change log of memories and tasks, and undoing its operations."""

from typing import Any, NamedTuple

from tideover.api.workspace import Workspace
from tideover.base.errors import NotFoundError
from tideover.store import changes, clock, undo
from tideover.store.connection import Store
from tideover.store.merge import Change


class Revision(NamedTuple):
    """One entry of the change log. `undo` takes its `operation`."""

    id: str
    at: float
    action: str
    actor: str
    operation: str
    fields: dict[str, Any]


def of(store: Store, id: str) -> list[Revision]:
    return [_revision(change) for change in changes.of_entity(store, id)]


def take_back(workspace: Workspace, operation: str | None) -> list[Revision]:
    found = [
        (change.stamp, change.operation, store.folder)
        for store in workspace.stores()
        for change in (
            changes.of_operation(store, operation)
            if operation
            else [undo.latest(store, workspace.author, workspace.operation_prefix)]
        )
        if change
    ]
    if not found:
        raise NotFoundError(
            f"There is no operation {operation!r}." if operation else "Nothing to undo.",
            remedy="`tideover history ID` and `tideover activity` list the operations.",
        )
    _, operation, _ = max(found)
    name, undone = undo.name_for_undoing(operation), []
    with workspace.batch():  # a batch may have changed both stores
        for folder in sorted({folder for _, each, folder in found if each == operation}):
            with workspace.writing(folder, operation=name) as store:
                undone += undo.undo(store, operation)
    return [_revision(change) for change in undone]


def _revision(change: Change) -> Revision:
    at = clock.seconds(change.stamp)
    return Revision(
        change.entity_id, at, change.action, change.actor, change.operation, change.fields
    )
