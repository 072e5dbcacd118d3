"""The stress run at its small sizes. `python -m benchmarks.stress` runs it whole."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from benchmarks.stress import PARTS


def can_isolate():
    if sys.platform != "linux" or not all(map(shutil.which, ("unshare", "strace"))):
        return False
    trial = ["unshare", "--map-root-user", "--mount", "--net", "true"]
    return subprocess.run(trial, capture_output=True).returncode == 0


@pytest.mark.parametrize("part", PARTS)
def test_nothing_is_lost(part):
    if not can_isolate():
        reason = "needs Linux with strace, and `unshare` with user namespaces"
        is_required = os.environ.get("CI", "").lower() in ("true", "1")
        (pytest.fail if is_required else pytest.skip)(reason)
    command = [sys.executable, "-m", "benchmarks.stress", part, "--quick"]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert done.stdout.endswith("Nothing was lost.\n"), done.stdout + done.stderr
    assert done.returncode == 0
