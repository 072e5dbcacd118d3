"""Tideover's private Python environment, built from a source folder."""

import hashlib
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

from tideover.base import files
from tideover.base.errors import SetupError
from tideover.base.home import home
from tideover.install.dialogue import say, short

# Each of these would send the installation, or the new interpreter, somewhere else.
_REDIRECTING = (
    *("PYTHONHOME", "PYTHONPATH", "VIRTUAL_ENV"),
    *("PIP_PREFIX", "PIP_PYTHON", "PIP_ROOT", "PIP_TARGET", "UV_SYSTEM_PYTHON"),
)
# Compiles only the modules in use. Left for later, that would eat into a hook's deadline.
_WARM_UP = "import apsw, mcp.server, presidio_analyzer, pydantic, rapidfuzz"
_UNUSABLE = "Run this again with another supported Python, after deleting the `env` folder."
_NETWORK = "Check your connection, or your pip or uv index settings, then run this again."


def python() -> str:
    return home("env", "Scripts", "python.exe") if os.name == "nt" else home("env", "bin", "python")


def works() -> bool:
    try:
        check = [python(), "-I", "-c", "import apsw, typer"]
        return subprocess.run(check, capture_output=True).returncode == 0
    except OSError:
        return False


def build(source: Path) -> None:
    """Create the environment, or bring it up to date. Steps that are done already are skipped."""
    uv = shutil.which("uv")
    files.make_private_folder(home())
    if not works():
        _create(uv)
    if uv:
        pip = [uv, "pip", "install", "--python", python()]
    else:
        if not any(Path(python()).parent.glob("pip*")):  # uv made it, and has since gone
            _run("Adding pip", [python(), "-I", "-m", "ensurepip"], _NETWORK)
        pip = [python(), "-I", "-m", "pip", "install", "--no-user", "--no-compile"]
    lock = source / "requirements" / "runtime.txt"
    shipped = [p for top in ("core", "hooks", "plugins") for p in (source / top).rglob("*")]
    # Relative paths, because uv splits some of its arguments at spaces.
    steps = {
        "libraries": ([lock], ["--require-hashes", "-r", str(lock.relative_to(source))]),
        "Tideover": ([source / "pyproject.toml", *shipped], ["--force-reinstall", "."]),
    }
    for name, (inputs, arguments) in steps.items():
        stamp, wanted = home("env", f"{name.lower()}.sha256"), _fingerprint(inputs, source)
        if files.read_if_present(stamp) != wanted:
            files.remove_if_present(stamp)
            _run(f"Installing {name}", [*pip, "--no-deps", *arguments], _NETWORK, source)
            if name == "libraries":
                _run("Preparing them", [python(), "-I", "-c", _WARM_UP], _UNUSABLE)
            files.write_atomically(stamp, wanted)


def _create(uv: str | None) -> None:
    folder = Path(home("env"))
    if folder.exists() and any(folder.iterdir()) and not (folder / "pyvenv.cfg").exists():
        raise SetupError(
            f"{folder} is not a Python environment, and was left alone.",
            remedy="Move it away, or set TIDEOVER_HOME to another folder.",
        )
    shutil.rmtree(folder, ignore_errors=True)
    # Not the interpreter of a project's environment, which may be deleted.
    base = getattr(sys, "_base_executable", sys.executable)
    command = [uv, "venv", "--no-project", "--python", base] if uv else [base, "-I", "-m", "venv"]
    _run(
        f"Creating {short(folder)}",
        [*command, str(folder)],
        "Install uv, or Python's venv module (Debian and Ubuntu: `apt install python3-venv`).",
    )


def _run(title: str, command: list[str], remedy: str, folder: Path | None = None) -> None:
    """Run a step, with a dot for every other second. Its own output is shown if it fails."""
    print(f"{title} ", end="", flush=True)
    started = time.monotonic()
    with subprocess.Popen(
        command,
        cwd=folder or home(),
        env={name: value for name, value in os.environ.items() if name not in _REDIRECTING},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    ) as process:
        while True:
            try:
                output, _ = process.communicate(timeout=2)
                break
            except subprocess.TimeoutExpired:
                print(".", end="", flush=True)
    if process.returncode:
        say("... failed\n" + "\n".join(output.decode(errors="replace").splitlines()[-15:]))
        raise SetupError(f"{title} failed. No harness's settings were changed.", remedy=remedy)
    say(f"... done ({time.monotonic() - started:.0f} s)")


def _fingerprint(paths: list[Path], source: Path) -> bytes:
    total = hashlib.sha256()
    for path in sorted(paths):
        if path.is_file() and "__pycache__" not in path.parts:
            total.update(os.fsencode(path.relative_to(source)) + b"\0" + path.read_bytes())
    return total.hexdigest().encode()
