"""Locks between processes. The system drops one when its owner dies, so none goes stale."""

from __future__ import annotations

import os
import sys
import time

from tideover.base import files
from tideover.base.errors import SetupError

if sys.platform == "win32":
    import msvcrt

    def _try_lock(descriptor: int) -> bool:
        try:
            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        except PermissionError:
            return False
        return True

else:
    import fcntl

    def _try_lock(descriptor: int) -> bool:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
        return True


class BusyError(SetupError):
    """Another process held a lock for longer than this one could wait."""


class Lock:
    """Holds the lock at `path` for a `with` block, waiting up to `seconds` to get it."""

    def __init__(self, path: str, seconds: float) -> None:
        self._path = path
        self._seconds = seconds

    def __enter__(self) -> None:
        self._descriptor = files.open_private(self._path, os.O_RDWR)
        deadline = time.monotonic() + self._seconds
        pause = 0.002
        while not _try_lock(self._descriptor):
            if time.monotonic() >= deadline:
                os.close(self._descriptor)
                raise BusyError(
                    f"Another Tideover process has held {self._path} for {self._seconds:g} s.",
                    remedy="Let it finish, then try again.",
                )
            time.sleep(pause)
            pause = min(pause * 2, 0.05)

    def __exit__(self, *exception: object) -> None:
        os.close(self._descriptor)
