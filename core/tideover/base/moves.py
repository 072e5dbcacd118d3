"""A folder outside git has its store under its path. This lets the store follow the folder.

Nothing is written into the folder itself. It is known again by its first few entries.
"""

from __future__ import annotations

import os

from tideover.base import files, quickjson
from tideover.base.digests import digest
from tideover.base.home import home

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_FILE_NAME = "place.json"
_KEYS = {"root", "inode", "changed", "modified"}
_ENTRIES = 50


def note_place(root: str, folder: str) -> None:
    """Describe `root` beside its store in `folder`, so that it can be recognised elsewhere."""
    path, place = os.path.join(folder, _FILE_NAME), _describe(root)
    if place and place != quickjson.load_file(path):
        files.write_atomically(path, quickjson.dumps(place).encode(), sync=False)


def store_left_behind(root: str) -> str:
    """Return the folder of the store that `root` had at another path, if it is plain which."""
    here: dict[str, Any] = {}
    found = []
    for name in files.names_in(home("folders")):
        was = quickjson.load_table(home("folders", name, _FILE_NAME))
        if (
            was.keys() >= _KEYS
            and _has_left(was)
            and _is_same(was, here := here or _describe(root))
        ):
            found.append(home("folders", name))
    return found[0] if len(found) == 1 else ""


def _has_left(was: dict[str, Any]) -> bool:
    try:
        return bool(os.stat(was["root"]).st_ino != was["inode"])
    except FileNotFoundError:
        return True
    except OSError:
        return False


def _is_same(was: dict[str, Any], here: dict[str, Any]) -> bool:
    if not here.get("changed"):
        return False
    # A new folder often gets a deleted one's inode, but no copy gets an entry's change time.
    if was["inode"] == here["inode"] and set(was["changed"]) & set(here["changed"]):
        return True
    # A move to another disk keeps only names and modification times.
    is_namesake = os.path.basename(was["root"]) == os.path.basename(here["root"])
    return is_namesake and was["modified"] == here["modified"] and not os.path.exists(was["root"])


def _describe(root: str) -> dict[str, Any]:
    try:
        names = sorted(name for name in os.listdir(root) if name[0] != ".")[:_ENTRIES]
        entries = [(ascii(name), os.lstat(os.path.join(root, name))) for name in names]
        return {
            "root": root,
            "inode": os.stat(root).st_ino,
            "changed": [digest(name, str(status.st_ctime_ns)) for name, status in entries],
            "modified": digest(*(f"{name} {status.st_mtime:.3f}" for name, status in entries)),
        }
    except OSError:
        return {}
