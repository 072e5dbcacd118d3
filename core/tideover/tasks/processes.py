"""Which process a hook was started by, and whether it still runs.

A process is named by where it runs, its id and, on Linux, when it began, as ids are used again.
"""

from __future__ import annotations

import os
import sys

_SHELLS = ("sh", "bash", "dash", "zsh", "fish", "ksh", "ash")
_MOST_ANCESTORS = 40


def parent() -> str:
    """Name the nearest ancestor that is no shell. Empty where it could not be checked on later."""
    if sys.platform == "win32":
        return ""
    pid = os.getppid()
    status = _status(pid)
    while status and status[0] in _SHELLS and status[1] > 0:
        pid = status[1]
        status = _status(pid)
    return _name(pid) if pid > 1 else ""  # the first process adopts orphans, and is no harness


def has_ended(name: str) -> bool:
    """Tell whether a process is surely gone. From inside a sandbox there is no telling."""
    place, pid, began = name.rsplit(" ", 2)
    if sys.platform == "win32" or place != _place():
        return False
    if status := _status(int(pid)):
        return status[2] != began or status[3] == "Z"
    try:
        os.kill(int(pid), 0)
    except OSError as error:
        return isinstance(error, ProcessLookupError)
    return False


def ancestors() -> list[str]:
    """Name the processes that this one descends from, the nearest first."""
    if sys.platform == "win32":
        return []
    parents = {} if _status(os.getpid()) else _parents_from_ps()
    found: list[str] = []
    pid = os.getppid()
    while pid > 0 and len(found) < _MOST_ANCESTORS:
        found.append(_name(pid))
        status = _status(pid)
        pid = status[1] if status else parents.get(pid, 0)
    return found


def _name(pid: int) -> str:
    status = _status(pid)
    return f"{_place()} {pid} {status[2] if status else ''}"


def _place() -> str:
    if sys.platform == "win32":
        return ""
    try:
        return os.uname().nodename + os.readlink("/proc/self/ns/pid")
    except OSError:
        return os.uname().nodename


def _status(pid: int) -> tuple[str, int, str, str] | None:
    """Return a process's program, parent, start and state, where /proc gives them."""
    try:
        with open(f"/proc/{pid}/stat", "rb", buffering=0) as file:
            head, _, tail = os.fsdecode(file.read(1024)).rpartition(")")
        fields = tail.split()
        return head.partition("(")[2], int(fields[1]), fields[19], fields[0]
    except (OSError, IndexError, ValueError):
        return None


def _parents_from_ps() -> dict[int, int]:
    import subprocess

    try:
        command = ["ps", "-A", "-o", "pid=", "-o", "ppid="]
        listing = subprocess.run(command, capture_output=True, timeout=5, check=True).stdout
        return {int(pid): int(ppid) for pid, ppid in map(bytes.split, listing.splitlines())}
    except (OSError, ValueError, subprocess.SubprocessError):
        return {}
