"""Pass one conversation through the real commands, as a native transcript in a new repository."""

import contextlib
import io
import json
import os
import subprocess
import tempfile
import zlib
from pathlib import Path
from unittest import mock

from tests.rigs.transcripts import BUILDERS
from tideover import cli

BUDGET = 400
SESSION = "0a1b2c3d-0000-4000-8000-000000000001"
HARNESSES = ("claude", "codex", "gemini")


def predict(conversation):
    """Return its active memories and its rescue package, in the form that the scorer reads."""
    harness = HARNESSES[zlib.crc32(conversation.id.encode()) % len(HARNESSES)]
    with tempfile.TemporaryDirectory() as scratch:
        repository = Path(scratch, "repository")
        subprocess.run(["git", "init", "--quiet", repository], check=True)
        log = BUILDERS[harness](Path(scratch, "session.jsonl"), session=SESSION, cwd=repository)
        for turn in conversation.turns:
            (log.user if turn.role == "user" else log.assistant)(turn.text)
        homes = {"HOME": scratch, "USERPROFILE": scratch, "TIDEOVER_HOME": f"{scratch}/tideover"}
        with mock.patch.dict(os.environ, homes), contextlib.chdir(repository):
            _run("ingest", str(log))
            memories = [memory["text"] for memory in json.loads(_run("list", "--json"))]
            package = _run("context", "--session", SESSION, "--budget", str(BUDGET))
    return {"id": conversation.id, "memories": memories, "package": package}


def _run(*arguments):
    """Call the command's entry point in this process, which saves loading Presidio each time."""
    output = io.TextIOWrapper(io.BytesIO(), encoding="utf-8")
    with mock.patch("sys.argv", ["tideover", *arguments]), contextlib.redirect_stdout(output):
        try:
            cli.main()
        except SystemExit as end:
            if end.code:
                raise RuntimeError(f"tideover {arguments[0]} exited with {end.code}") from end
    output.seek(0)
    return output.read()
