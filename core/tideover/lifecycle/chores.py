"""What the worker does after capture. One chore's fault does not stop the next."""

import os

from tideover.base import faults
from tideover.base.locks import Lock
from tideover.base.repository import Repository
from tideover.lifecycle import contexts, spool
from tideover.store import backups, connection, forgetting, opening
from tideover.store.connection import Store

_LOCK_SECONDS = 120
_EMBEDDING_SECONDS = 60
_UPKEEP_SECONDS = 20
#: Upkeep waits until no other session has been heard from for this long.
_IDLE_SECONDS = 120


def run(repository: Repository, session: str, *, session_ended: bool) -> None:
    if hasattr(os, "nice"):
        os.nice(10)
    with Lock(os.path.join(repository.state, "chores.lock"), _LOCK_SECONDS):
        with opening.open_for_writing(repository.folder) as store:
            with faults.Tolerated("counting use", store.folder):
                spool.move_into(store, repository)
            _tend(store)
        if os.path.exists(os.path.join(connection.user_folder(), connection.FILE_NAME)):
            with opening.open_for_writing(connection.user_folder()) as user_store:
                _tend(user_store)
        contexts.prune(repository)


def _tend(store: Store) -> None:
    with faults.Tolerated("backup", store.folder):
        forgetting.scrub(store)
        backups.make_if_due(store)
