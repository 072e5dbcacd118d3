"""Two rotating copies of each store under `TIDEOVER_HOME`, which outlive a deleted clone."""

import os

import apsw

from tideover.base import files
from tideover.base.home import home
from tideover.base.locks import Lock
from tideover.store.connection import Store, suspect

_GENERATIONS = ("latest.db", "previous.db")
_ROTATE_SECONDS = 24 * 3600
#: A small store is copied after every change; a larger one at most this often.
_LARGE_BYTES = 8 * 1024 * 1024
_LARGE_INTERVAL_SECONDS = 3600


def start_series(folder: str) -> None:
    """Name a new store's backups. The name lies beside the store, so it survives damage to it."""
    files.write_atomically(os.path.join(folder, "backup-name"), os.urandom(8).hex().encode())


def series_folder(folder: str) -> str:
    name = (files.read_if_present(os.path.join(folder, "backup-name")) or b"").strip()
    return home("backups", name.decode()) if name.isalnum() else ""


def copies(folder: str) -> list[str]:
    """Return the store's backups, newest first."""
    series = series_folder(folder)
    paths = [os.path.join(series, name) for name in _GENERATIONS] if series else []
    return [path for path in paths if os.path.exists(path)]


def earlier_copies(folder: str) -> list[str]:
    """Return backups of other stores that once lay in this folder, such as a deleted clone's."""
    found = []
    for name in files.names_in(home("backups")):
        series = home("backups", name)
        latest = os.path.join(series, _GENERATIONS[0])
        origin = files.read_if_present(os.path.join(series, "origin"))
        if origin == os.fsencode(folder) and series != series_folder(folder):
            found += [latest] if os.path.exists(latest) else []
    return sorted(found, key=os.path.getmtime, reverse=True)


def make_if_due(store: Store) -> None:
    latest = next(iter(copies(store.folder)), None)
    if latest:
        if store.meta("backed_up_to") == _last_change(store):
            return
        if os.path.getsize(latest) > _LARGE_BYTES and files.age(latest) < _LARGE_INTERVAL_SECONDS:
            return
    make(store)


def make(store: Store, *, alone: bool = False) -> None:
    """Copy the store. With `alone`, older copies go, since they hold something forgotten."""
    if not series_folder(store.folder) or _belongs_to_another(store.folder):
        start_series(store.folder)
    series = series_folder(store.folder)
    latest, previous, draft = (os.path.join(series, n) for n in (*_GENERATIONS, "draft.db"))
    with Lock(os.path.join(series, "lock"), 120):
        last_change = _last_change(store)
        files.remove_if_present(draft)
        files.remove_if_present(f"{draft}-journal")
        os.close(files.open_private(draft, os.O_WRONLY))
        try:
            store.run("VACUUM INTO ?", (draft,))  # reads every row, so damage stops it
            if not alone and os.path.exists(latest) and _is_old(previous):
                os.replace(latest, previous)
            os.replace(draft, latest)
        except apsw.CorruptError:
            suspect(store.folder)
            raise
        finally:
            files.remove_if_present(draft)
        if alone:
            files.remove_if_present(previous)
        files.write_atomically(os.path.join(series, "origin"), os.fsencode(store.folder))
    store.set_meta("backed_up_to", last_change)


def is_sound(path: str) -> bool:
    if not os.path.exists(path):
        return False
    db = apsw.Connection(path, flags=apsw.SQLITE_OPEN_READONLY)
    try:
        db.set_busy_timeout(5000)
        is_ours = db.pragma("user_version") > 0 and Store(db, "").meta("key")
        return bool(is_ours and db.pragma("integrity_check") == "ok")
    except (apsw.CorruptError, apsw.NotADBError, apsw.SQLError, UnicodeDecodeError):
        return False
    finally:
        db.close()


def _belongs_to_another(folder: str) -> bool:
    """A repository that was copied rather than moved has the name of the original's backups."""
    series = series_folder(folder)
    origin = os.fsdecode(files.read_if_present(os.path.join(series, "origin")) or b"")
    return bool(origin) and series_folder(origin) == series and not os.path.samefile(origin, folder)


def _is_old(path: str) -> bool:
    return not os.path.exists(path) or files.age(path) > _ROTATE_SECONDS


def _last_change(store: Store) -> int:
    return int(store.value("SELECT coalesce(max(seq), 0) FROM changes"))
