"""Past sessions in layers: the last in some detail, a few more in a line, older ones fading."""

from __future__ import annotations

from tideover.recall.package import Package, day
from tideover.recall.view import View
from tideover.store import sessions
from tideover.store.connection import Store
from tideover.store.sessions import Session

LAST = "last"
RECENT = "recent"
OLDER = "older"

_RECENT_SESSIONS = 4
_SESSIONS_CONSIDERED = 60
_HALF_LIFE_SECONDS = 30 * 24 * 3600
#: An older session stays while what it settled, halved each month, still adds up to this.
_FADED = 1.0
_WEIGHT = (
    "SELECT total(importance) FROM memories WHERE status = 'active'"
    " AND id IN (SELECT memory FROM sightings WHERE session = ?)"
)


def layers(store: Store, *, leaving_out: str = "") -> list[tuple[str, Session]]:
    """Return the sessions worth a mention, newest first, each with its layer."""
    past = _past(store, leaving_out, _SESSIONS_CONSIDERED)
    layered = [(RECENT if i else LAST, each) for i, each in enumerate(past[: _RECENT_SESSIONS + 1])]
    for session in past[_RECENT_SESSIONS + 1 :]:
        fading = 0.5 ** ((past[0].active_at - session.active_at) / _HALF_LIFE_SECONDS)
        if store.value(_WEIGHT, (session.id,)) * fading >= _FADED:
            layered.append((OLDER, session))
    return layered


def add_last_session(package: Package, view: View) -> None:
    if not view.store:
        return
    for session in _past(view.store, view.session, 1):
        heading = f"Last session ({_when_and_where(session, view)})"
        ceiling = min(1.0, package.tokens / max(package.budget, 1) + 0.22)
        for line in details(view.store, session):
            package.add_line(heading, line, up_to=ceiling)


def add_earlier_sessions(package: Package, view: View) -> None:
    if not view.store:
        return
    for _, session in layers(view.store, leaving_out=view.session)[1:]:
        line = f"{day(session.active_at)}: {session.memo or session.goal or session.state}"
        if not package.add_line("Earlier sessions", line):
            break


def details(store: Store, session: Session) -> list[str]:
    """Return where a session stands, in lines, the most useful first."""
    lines = [f"Hand-over: {session.memo}"] if session.memo else []
    lines += [f"Goal: {session.goal}"] if session.goal else []
    lines += [f"To do: {todo}" for todo in sessions.open_todos(store, session.id)[:8]]
    paths = sessions.files_in_hand(store, session.id, 6)
    lines += [f"Files: {', '.join(paths)}"] if paths else []
    return lines + ([f"Last state: {session.state}"] if session.state else [])


def _past(store: Store, leaving_out: str, count: int) -> list[Session]:
    condition = "id != ? AND goal || state || memo != '' ORDER BY active_at DESC LIMIT ?"
    return sessions.select(store, condition, (leaving_out, count))


def _when_and_where(session: Session, view: View) -> str:
    elsewhere = session.branch and session.branch != view.branch
    return day(session.active_at) + (", on another branch" if elsewhere else "")
