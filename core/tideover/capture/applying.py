"""Putting an extraction into the stores, so that one finding's fault holds up no other."""

import apsw

from tideover.base import faults
from tideover.base.errors import SetupError
from tideover.base.findings import Extraction
from tideover.capture.settle import Source, settle
from tideover.store import connection, opening
from tideover.store.connection import Store


def apply(store: Store, source: Source, extraction: Extraction) -> None:
    """Call it inside the transaction that stores the turns."""
    own = tuple(finding for finding in extraction.findings if finding.scope == "user")
    if own:
        folder = connection.user_folder()
        with opening.open_for_writing(folder) as user_store, user_store.writing(source.session):
            _settle_what_can_be(user_store, source, Extraction(own))
    rest = tuple(finding for finding in extraction.findings if finding.scope != "user")
    _settle_what_can_be(store, source, extraction._replace(findings=rest))


def _settle_what_can_be(store: Store, source: Source, extraction: Extraction) -> None:
    if not _settled(store, source, extraction):
        for finding in extraction.findings:
            _settled(store, source._replace(fresh=len(source.turns)), Extraction((finding,)))


def _settled(store: Store, source: Source, extraction: Extraction) -> bool:
    try:
        with store.db:  # a savepoint
            settle(store, source, extraction)
    except Exception as error:
        is_ours = isinstance(error, apsw.ConstraintError) or not isinstance(error, apsw.Error)
        if not is_ours or isinstance(error, SetupError | OSError | MemoryError):
            raise  # it may pass, and then nothing is lost
        # A bug would fail the same way next time, and hold up everything said after it.
        faults.record("settling", error, store.folder)
        return False
    return True
