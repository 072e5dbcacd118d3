"""Whether capture keeps failing in a repository, and whether the person has been told."""

from __future__ import annotations

import os

from tideover.base import faults, files, quickjson
from tideover.base.repository import Repository

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_FAILURES_BEFORE_TELLING = 2


def note_failure(repository: Repository, error: BaseException) -> None:
    faults.record("capture", error, repository.folder)
    cause, remedy = faults.describe(error)
    failure = current(repository) or {"count": 0, "told": False}
    failure |= {"count": failure["count"] + 1, "cause": cause, "remedy": remedy}
    try:
        _save(repository, failure)
    except OSError:
        pass  # the same full disk


def note_success(repository: Repository) -> None:
    files.remove_if_present(_path(repository))


def take_notice(repository: Repository) -> str:
    """Return what to tell the person, once for each run of failures."""
    failure = current(repository)
    if not failure or failure["told"] or failure["count"] < _FAILURES_BEFORE_TELLING:
        return ""
    _save(repository, failure | {"told": True})
    return f"Tideover is not saving memories here. {failure['cause']} {failure['remedy']}"


def current(repository: Repository) -> dict[str, Any] | None:
    failure = quickjson.load_table(_path(repository))
    return failure if failure.keys() >= {"count", "told", "cause", "remedy"} else None


def _save(repository: Repository, failure: dict[str, Any]) -> None:
    files.write_atomically(_path(repository), quickjson.dumps(failure).encode(), sync=False)


def _path(repository: Repository) -> str:
    return os.path.join(repository.state, "failing.json")
