"""Tracing a memory back to the turn that it came from."""

from tideover.api.recall import TURN_PREFIX
from tideover.api.workspace import Workspace
from tideover.base.errors import NotFoundError
from tideover.store import journal
from tideover.store.connection import Store

_CONTEXT_TURNS = 60


def find(workspace: Workspace, id: str) -> tuple[Store, str, int] | None:
    """Return the store, session and turn behind an id. None for a memory that has no turn."""
    store = workspace.reading()
    if id.startswith(TURN_PREFIX):
        digits = id.removeprefix(TURN_PREFIX)
        n = int(digits) if digits.isascii() and digits.isdigit() and len(digits) < 18 else 0
        if store and (session := store.value("SELECT session FROM turns WHERE n = ?", (n,))):
            return store, session, n
        raise NotFoundError(
            f"The journal has no {id[:40]}.", remedy="Find turns with `tideover search --history`."
        )
    folder, memory = workspace.locate(id)
    holder = workspace.reading(folder)
    if store and holder:
        sql = "SELECT session, turn FROM sightings WHERE memory = ? ORDER BY at"
        for session, n in holder.rows(sql, (memory.id,)):
            if journal.select(store, "session = ? AND n = ?", (session, n)):
                return store, session, n
    return None


def features(workspace: Workspace, id: str) -> tuple[str, ...]:
    """Read the memory's turn again, in its setting, and return what weighed for it."""
    from rapidfuzz import fuzz

    from tideover.extract.extractor import extract

    text = workspace.locate(id)[1].text
    if not (place := find(workspace, id)):
        return ()
    store, _, n = place
    dialogue = journal.around(store, n, _CONTEXT_TURNS)
    findings = extract(list(dialogue.values()), topics=workspace.settings.topics).findings
    there = [finding for finding in findings if list(dialogue)[finding.turn] == n]
    return max(there, key=lambda finding: fuzz.ratio(finding.text, text)).features if there else ()
