"""Asking Codex which hooks it trusts. Only Codex can compute the hash that its trust rests on."""

import json
import queue
import shutil
import subprocess
import threading
import time
from pathlib import Path
from typing import IO, Any

from tideover import __version__
from tideover.base.errors import SetupError

BY_HAND = "Start `codex`, enter /hooks, and trust the hooks whose command is `tideover-hook`."
_PATIENCE_S = 30


def list_hooks(cwd: Path) -> list[dict[str, Any]]:
    """Return each hook that Codex would load there, with `key`, `currentHash` and `trustStatus`."""
    program = shutil.which("codex")
    if not program:
        raise SetupError("`codex` is not on PATH, so it cannot be asked.", remedy=BY_HAND)
    try:
        with subprocess.Popen(
            [program, "app-server"],
            cwd=cwd,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        ) as process:
            try:
                listing = _converse(process, cwd)
            finally:
                _close(process)
        return [hook for entry in listing["data"] for hook in entry["hooks"]]
    except (OSError, ValueError, KeyError, TypeError, queue.Empty):
        raise SetupError("`codex app-server` did not list its hooks.", remedy=BY_HAND) from None


def _converse(process: "subprocess.Popen[bytes]", cwd: Path) -> Any:
    lines: queue.Queue[bytes] = queue.Queue()
    threading.Thread(target=_read, args=(process.stdout, lines), daemon=True).start()
    deadline = time.monotonic() + _PATIENCE_S
    client = {"clientInfo": {"name": "tideover", "version": __version__}}
    answer: dict[str, Any] = {}
    requests: list[dict[str, Any]] = [
        {"id": 1, "method": "initialize", "params": client},
        {"method": "initialized"},
        {"id": 2, "method": "hooks/list", "params": {"cwds": [str(cwd)]}},
    ]
    assert process.stdin
    for request in requests:
        process.stdin.write(json.dumps(request).encode() + b"\n")
        process.stdin.flush()
        while "id" in request and answer.get("id") != request["id"]:
            answer = json.loads(lines.get(timeout=max(0, deadline - time.monotonic())))
    return answer["result"]


def _read(stream: IO[bytes], lines: "queue.Queue[bytes]") -> None:
    for line in stream:
        lines.put(line)
    lines.put(b"")


def _close(process: "subprocess.Popen[bytes]") -> None:
    assert process.stdin
    try:
        process.stdin.close()
        process.wait(5)
    except (OSError, subprocess.TimeoutExpired):
        process.terminate()
