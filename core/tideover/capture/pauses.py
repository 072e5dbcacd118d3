"""When capture was switched off. What was said then is never stored, even when read later."""

from __future__ import annotations

import os
import time

from tideover.base import files, quickjson
from tideover.base.repository import Repository


def is_paused(repository: Repository) -> bool:
    return any(end is None for _, end in intervals(repository))


def covers(paused: list[tuple[float, float | None]], at: float) -> bool:
    return any(start <= at and (end is None or at < end) for start, end in paused)


def pause(repository: Repository) -> None:
    if not is_paused(repository):
        _save(repository, [*intervals(repository), (time.time(), None)])


def resume(repository: Repository) -> None:
    if is_paused(repository):
        _save(repository, [(start, end or time.time()) for start, end in intervals(repository)])


def intervals(repository: Repository) -> list[tuple[float, float | None]]:
    data = files.read_if_present(_path(repository))
    return [(start, end) for start, end in quickjson.loads(data)] if data else []


def _save(repository: Repository, paused: list[tuple[float, float | None]]) -> None:
    files.write_atomically(_path(repository), quickjson.dumps(paused).encode())


def _path(repository: Repository) -> str:
    return os.path.join(repository.folder, "pauses.json")
