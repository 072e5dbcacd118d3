"""Checking Tideover itself: its interpreter, settings, model, store and log."""

import os
import time
from collections import Counter
from collections.abc import Iterator

from tideover.base import faults, settings
from tideover.base.repository import Repository
from tideover.doctor.findings import FIX, Finding, ago, problems
from tideover.install import launchers, receipts
from tideover.install.dialogue import short

FAULT_DAYS = 7
_FAULTS_SHOWN = 5


def program(_: Repository) -> Iterator[Finding]:
    python = launchers.interpreter()
    if python and os.path.exists(python):
        yield Finding("Program", "ok", f"Hooks run on {short(python)}.")
    elif python:
        yield Finding(
            "Program", "problem", f"The hooks' interpreter, {short(python)}, is gone.", FIX
        )
    elif receipts.installed():
        folder = short(launchers.command().parent)
        yield Finding("Program", "problem", f"The hooks' launcher is missing from {folder}.", FIX)
    else:
        yield Finding("Program", "warning", "No hooks are installed.", "Run `tideover install`.")


def preferences(repository: Repository) -> Iterator[Finding]:
    settings.load(repository)
    present = [short(path) for path in settings.paths(repository) if os.path.exists(path)]
    yield Finding(
        "Settings", "ok", f"Read {' and '.join(present)}." if present else "The defaults."
    )


def model(_: Repository) -> Iterator[Finding]:
    from tideover.embedding.status import status

    now = status()
    parts = {"Model": now.model, "Vocabulary": now.vocabulary}
    yield from (Finding("Search", "ok", f"{part}: {name}.") for part, name in parts.items() if name)
    yield from (Finding("Search", "warning", *problem) for problem in now.problems)


def store(repository: Repository) -> Iterator[Finding]:
    from tideover.store import checkup

    sound = f"Nothing is wrong in {short(repository.folder)}."
    if not os.path.isdir(repository.folder):
        sound = "This repository has no memories yet."
    yield from problems("Store", checkup.check(repository), sound)


def capture(repository: Repository) -> Iterator[Finding]:
    from tideover.capture import checkup

    found = [Finding("Capture", "warning", *problem) for problem in checkup.check(repository)]
    yield from found or [Finding("Capture", "ok", "No transcript is waiting or unreadable.")]


def log(repository: Repository) -> Iterator[Finding]:
    since = time.time() - FAULT_DAYS * 86400
    recent = [fault for fault in faults.recent() if fault.at > since]
    counts = Counter(fault.cause for fault in recent)
    latest = sorted({f.cause: f for f in recent}.values(), key=lambda fault: -fault.at)
    for fault in latest[:_FAULTS_SHOWN]:
        times = f", {counts[fault.cause]} times" if counts[fault.cause] > 1 else ""
        where = ", in another repository" if fault.folder not in ("", repository.folder) else ""
        message = f"{fault.cause} ({fault.during}, {ago(fault.at)}{times}{where})"
        yield Finding("Faults", "warning", message, fault.remedy)
    if not recent:
        yield Finding("Faults", "ok", f"None in the last {FAULT_DAYS} days.")
