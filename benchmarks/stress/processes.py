"""Running a function in a process of its own, killing it midway, and waiting for stragglers."""

import ctypes
import os
import pickle
import signal
import sys
import time
import traceback
from typing import Any, NamedTuple

import apsw

_SET_CHILD_SUBREAPER = 36
_FILE_EVENTS = {"open", "os.rename", "os.remove", "os.mkdir", "os.chmod", "os.link", "os.symlink"}


class Run(NamedTuple):
    killed: bool
    result: Any = None
    #: How many file operations and SQL writes it made, and its CPU time.
    steps: int = 0
    seconds: float = 0.0


def adopt_orphans():
    """Become the parent of detached workers, so that they can be waited for."""
    ctypes.CDLL(None).prctl(_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def all_ended(seconds=300):
    """Wait for every process that this one started, however indirectly."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        try:
            if not os.waitpid(-1, os.WNOHANG)[0]:
                time.sleep(0.01)
        except ChildProcessError:
            return True
    return False


def forked(function, *, at_step=0, after_seconds=0.0):
    """Call a function in a fork, which dies before its nth step or after so much CPU time.

    Steps are repeatable. The timer also lands inside system calls and SQLite's commits.
    """
    reading, writing = os.pipe()
    if not (child := os.fork()):
        try:
            os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
            run = _watched(function, at_step, after_seconds)
            with open(writing, "wb") as pipe:
                pickle.dump(run, pipe)
            os._exit(0)
        finally:
            traceback.print_exc()
            os._exit(1)
    os.close(writing)
    with open(reading, "rb") as pipe:
        data = pipe.read()
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    if status in (-signal.SIGKILL, -signal.SIGPROF):
        return Run(killed=True)
    if status:
        raise ChildProcessError(f"{function.__name__} ended with status {status}")
    return pickle.loads(data)


def _watched(function, at_step, after_seconds):
    steps, watching = 0, True

    def step():
        nonlocal steps
        steps += watching
        if watching and steps == at_step:
            os.kill(os.getpid(), signal.SIGKILL)

    def on_event(event, arguments):
        is_reading = event == "open" and not arguments[2] & (os.O_WRONLY | os.O_RDWR)
        if event in _FILE_EVENTS and not is_reading:
            step()

    def on_statement(cursor, sql, values):
        if not sql.lstrip().startswith("SELECT"):
            step()
        return True

    sys.addaudithook(on_event)
    apsw.connection_hooks.append(lambda db: db.set_exec_trace(on_statement))
    began = time.process_time()
    signal.setitimer(signal.ITIMER_PROF, after_seconds)  # unhandled, its signal ends the process
    result = function()
    signal.setitimer(signal.ITIMER_PROF, 0)
    watching = False
    return Run(False, result, steps, time.process_time() - began)
