"""A user's machine for one test: a home, a repository, some harnesses, and no network."""

import contextlib
import json
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.rigs import programs

#: Each command has a network of its own, so the mock model can always take this port.
PORT = 18_080
URL = f"http://127.0.0.1:{PORT}"
#: The longest wait for any one step.
PATIENCE = 240


class Machine:
    def __init__(self, folder, *drivers):
        programs.require(*drivers)
        self.folder = Path(folder).resolve()
        self.home, self.repo = self.folder / "home", self.folder / "my repo"
        for path in (self.home, self.folder / "tmp"):
            path.mkdir(parents=True)
        programs.fill_path(self.folder / "bin", drivers)
        self.environment = {
            "HOME": str(self.home),
            "PATH": str(self.folder / "bin"),
            "TMPDIR": str(self.folder / "tmp"),
            "SHELL": str(self.folder / "bin/bash"),
            "LANG": "C.UTF-8",
            "OMP_NUM_THREADS": "1",
            "HF_HUB_OFFLINE": "1",
        }
        subprocess.run(["git", "init", "--quiet", "-b", "main", self.repo], check=True)

    @contextlib.contextmanager
    def start(self, *command, environment=(), **streams):
        """Start a command; yield it and the socket that it reaches at `URL`.

        The process ends only when all that it started has ended too.
        """
        ours, theirs = socket.socketpair()
        isolate = [sys.executable, "-I", "-S", Path(__file__).with_name("isolate.py")]
        unshare = [shutil.which("unshare"), *programs.UNSHARE[1:]]
        with theirs:
            process = subprocess.Popen(
                [*unshare, *isolate, str(theirs.fileno()), str(PORT), *command],
                cwd=self.repo,
                env=self.environment | dict(environment),
                pass_fds=[theirs.fileno()],
                start_new_session=True,
                **streams,
            )
        with ours, process:
            try:
                _, descriptors, _, _ = socket.recv_fds(ours, 1, 1)
                assert descriptors, "the namespaces could not be made"
                with socket.socket(fileno=descriptors[0]) as listener:
                    yield process, listener
            finally:
                process.kill()

    def run(self, *command):
        """Run a command to its end, and return what it printed."""
        with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
            streams = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": errors}
            with self.start(*command, **streams) as (process, _):
                status = process.wait(PATIENCE)
            output.seek(0)
            errors.seek(0)
            assert status == 0, f"{command} gave {status}:\n{output.read()}\n{errors.read()}"
            return output.read()

    def tideover(self, *arguments):
        return self.run(sys.executable, "-m", "tideover", *arguments)

    def install(self, *arguments):
        return self.tideover("install", *arguments, "--yes", "--trust-hooks")

    def memories(self):
        return [memory["text"] for memory in json.loads(self.tideover("list", "--json"))]

    def await_memory(self, word):
        """Wait until the detached worker has stored a memory, however slow the machine is."""
        deadline = time.monotonic() + PATIENCE
        while not any(word in text for text in self.memories()):
            assert not self.faults()
            assert time.monotonic() < deadline, f"no memory holds {word!r}"
            time.sleep(1)

    def tideover_files(self):
        """Return every file that Tideover keeps, for the repository or for the user."""
        return [
            path
            for path in self.folder.rglob("*")
            if path.is_file()
            and {"tideover", ".tideover"} & set(path.relative_to(self.folder).parts)
        ]

    def faults(self):
        logs = (path for path in self.tideover_files() if "fault" in path.name)
        return "".join(path.read_text() for path in logs)
