"""Whether any branch has memories of its own, in a form that a hook can afford to ask."""

from __future__ import annotations

import os

from tideover.base import files
from tideover.base.repository import Repository


def is_on(repository: Repository) -> bool:
    return os.path.exists(_path(repository))


def switch(repository: Repository, *, on: bool) -> None:
    if on:
        files.append(_path(repository), b"")
    else:
        files.remove_if_present(_path(repository))


def _path(repository: Repository) -> str:
    return os.path.join(repository.state, "branches")
