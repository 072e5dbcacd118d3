"""The short-lived process that captures what hooks have noted, and then does the chores."""

import _socket
import os
import sys
import time
from typing import Any

import apsw

from tideover.base import events, faults, files, quickjson, settings
from tideover.base.locks import BusyError
from tideover.base.repository import Repository, find
from tideover.capture import failures, pipeline
from tideover.capture.pipeline import Capture
from tideover.harnesses import registry
from tideover.lifecycle import backlog
from tideover.store import connection, known, opening
from tideover.store.connection import DamagedStoreError

_LIFETIME_SECONDS = 3600
_LOCK_SECONDS = 120
#: Before compaction: the wait for another capture, and the time for all of it.
_HOOK_LOCK_SECONDS = 12
_HOOK_SECONDS = 16
#: A turn that has added nothing to its transcript for this long has probably lost its session.
_ABANDONED_SECONDS = 120
_GIVEN_UP_SECONDS = 14 * 24 * 3600
_REPLY_WAIT_SECONDS = 1.5
_QUIET_SECONDS = 0.3


def main() -> None:
    folder = ""
    try:
        job = quickjson.loads(sys.stdin.buffer.read())
        repository = Repository(*job["repository"])
        folder = repository.folder
        os.chdir(os.path.abspath(os.sep))  # so that the work tree can be removed meanwhile
        _limit_lifetime()
        work(repository, job)
    except BusyError:
        pass  # the backlog keeps the job for the next worker
    except Exception as error:  # noqa: BLE001
        faults.record("worker", error, folder)


def work(repository: Repository, job: dict[str, Any]) -> None:
    if job["moment"] == events.STOP and job.get("transcript") and not job["reply"]:
        _wait_until_written(registry.file_of(job["transcript"]))
    if job["reply"] and _reaches_transcript(job["reply"], job["transcript"], _REPLY_WAIT_SECONDS):
        job = job | {"reply": ""}
    with pipeline.lock(repository, _LOCK_SECONDS):
        sound = _capture_backlog(repository, job, deadline=float("inf"))
    if sound:
        from tideover.lifecycle import chores

        chores.run(repository, session_ended=job["moment"] == events.END)


def capture_now(repository: Repository) -> bool:
    """Capture within a hook's deadline. Return whether there is more for a worker to do."""
    deadline = time.monotonic() + _HOOK_SECONDS
    if not backlog.entries(repository):
        return False
    with pipeline.lock(repository, _HOOK_LOCK_SECONDS):
        return _capture_backlog(repository, {"moment": "", "reply": ""}, deadline)


def _capture_backlog(repository: Repository, job: dict[str, Any], deadline: float) -> bool:
    # Presidio imports urllib3, which would open a socket to see whether IPv6 works.
    _socket.has_ipv6 = False
    try:
        try:
            sound = _capture_entries(repository, job, deadline)
        except DamagedStoreError:
            opening.recover(repository.folder)
            opening.recover(connection.user_folder())
            sound = _capture_entries(repository, job, deadline)
    except Exception as error:  # noqa: BLE001
        failures.note_failure(repository, error)
        for stem, stage, _ in backlog.entries(repository):
            if stage in (backlog.DUE, backlog.TAKEN):  # so that no new session waits for it
                _rename(f"{stem}.{stage}", f"{stem}.{backlog.RETRY}")
        return False
    if sound:
        failures.note_success(repository)
    return True


def _capture_entries(repository: Repository, job: dict[str, Any], deadline: float) -> bool:
    """Return whether every transcript could be read. A fault of the store itself is raised."""
    sound = True
    configured = settings.load(repository)
    with opening.open_for_writing(repository.folder) as store:
        known.register(repository)
        for stem, stage, age in backlog.entries(repository):
            entry = quickjson.load_table(f"{stem}.{stage}")
            if not entry.keys() >= {"harness", "session", "transcript", "root"}:
                if abs(age) > _ABANDONED_SECONDS or stage != backlog.OPEN:
                    files.remove_if_present(f"{stem}.{stage}")
                continue
            # Each work tree has its own root and branch, and may be gone by now.
            tree = find(entry["root"])
            capture = Capture(
                store, tree if tree.folder == repository.folder else repository, configured
            )
            try:
                _capture_entry(capture, entry, stem, stage, job["moment"], deadline)
            except (apsw.Error, DamagedStoreError):
                raise
            except Exception as error:  # noqa: BLE001 - one transcript must not hold up the rest
                failures.note_failure(repository, error)
                _rename(f"{stem}.{backlog.TAKEN}", f"{stem}.{backlog.RETRY}")
                sound = False
            if abs(age) > _GIVEN_UP_SECONDS:  # it has had a last try
                files.remove_if_present(f"{stem}.{backlog.RETRY}")
        if job["reply"]:
            capture = Capture(store, repository, configured)
            # It may have been written, and read, while this worker waited for its turn.
            if _reaches_transcript(job["reply"], job["transcript"], 0):
                capture.transcript(job["transcript"], job["harness"], job["session"], live=True)
            else:
                capture.early_reply(job["reply"], job["harness"], job["session"])
    return sound


def _capture_entry(
    capture: Capture, entry: dict[str, str], stem: str, stage: str, moment: str, deadline: float
) -> None:
    path, taken = entry["transcript"], f"{stem}.{backlog.TAKEN}"
    file = registry.file_of(path)
    if not os.path.exists(file):
        if stage != backlog.OPEN or files.age(f"{stem}.{stage}") > _GIVEN_UP_SECONDS:
            _rename(f"{stem}.{stage}", f"{stem}.{backlog.RETRY}")
        return
    if stage == backlog.OPEN and files.age(file) < _ABANDONED_SECONDS:
        if moment in (events.START, events.PROMPT):  # a new session may follow a killed one
            capture.transcript(path, entry["harness"], entry["session"], live=True)
        return
    _rename(f"{stem}.{stage}", taken)
    for _ in capture.batches(path, entry["harness"], entry["session"], live=True):
        if time.monotonic() > deadline:
            return
    files.remove_if_present(taken)


def _rename(source: str, target: str) -> None:
    try:
        os.replace(source, target)
    except FileNotFoundError:
        pass  # a hook has moved it on to its next stage


def _wait_until_written(file: str) -> None:
    """A harness may write a turn, or first create the file, just after the turn's hook."""
    deadline = time.monotonic() + _REPLY_WAIT_SECONDS
    while time.monotonic() < deadline:
        time.sleep(_QUIET_SECONDS)
        if os.path.exists(file) and files.age(file) >= _QUIET_SECONDS:
            return


def _reaches_transcript(reply: str, transcript: str, seconds: float) -> bool:
    """Wait a little for the end of the last reply to be written."""
    ending = reply.strip()[-60:].splitlines()[-1:]
    plain = "".join(ending).replace("\\", "\\\\").replace('"', '\\"').replace("\t", "\\t")
    forms = (plain.encode("utf-8", "replace"), quickjson.dumps("".join(ending))[1:-1].encode())
    deadline = time.monotonic() + seconds
    while transcript:
        try:
            with open(transcript, "rb") as file:
                file.seek(max(0, os.path.getsize(transcript) - 1024 * 1024))
                tail = file.read()
        except (OSError, ValueError):
            tail = b""
        if any(form in tail[: tail.rfind(b"\n")] for form in forms):
            return True
        if time.monotonic() >= deadline:
            break
        time.sleep(0.1)
    return False


def _limit_lifetime() -> None:
    import threading

    timer = threading.Timer(_LIFETIME_SECONDS, os._exit, (0,))
    timer.daemon = True
    timer.start()
