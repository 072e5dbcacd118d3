"""The worker's sync with a team server."""

from tideover.base import settings
from tideover.base.locks import BusyError
from tideover.base.repository import Repository
from tideover.lifecycle import contexts
from tideover.sharing.team import link
from tideover.store import erasures
from tideover.store.connection import Store

_PATIENCE_SECONDS = 10


def sync_if_linked(store: Store, repository: Repository) -> None:
    """A server that is away or refuses is no fault of Tideover's. The doctor tells of it."""
    if not (linked := link.load(repository)):
        return
    from tideover.capture.masking import masker_for
    from tideover.sharing.team import syncing
    from tideover.sharing.team.connection import ServerError
    from tideover.sharing.team.credentials import login_for

    if not login_for(linked.server):
        return
    masker = masker_for(settings.load(repository))
    try:
        syncing.sync(
            store, repository, linked, lambda t: masker.mask(t).text, patience=_PATIENCE_SECONDS
        )
    except (ServerError, BusyError):
        pass
    if erasures.are_unscrubbed(store):
        contexts.drop_replays(repository)
