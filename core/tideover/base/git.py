"""Asking git a question, without running anything that a repository's files or settings name."""

import os
import subprocess

#: Inside a git hook these would point at another repository.
_REDIRECTS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR")
_SETTINGS = {
    "core.fsmonitor": "false",
    "core.hooksPath": os.devnull,
    "log.showSignature": "false",
    "protocol.allow": "never",
    # A clone can hold a folder that is laid out as a repository, with settings of its own.
    "safe.bareRepository": "explicit",
}
_SHOWING_CHANGES = ("diff", "diff-tree", "log", "show")
_PLAINLY = ("--no-textconv", "--no-ext-diff", "--ignore-submodules=dirty")
_READING_THE_WORK_TREE = ("diff", "status")


def run(
    folder: str, *arguments: str, given: bytes = b"", seconds: float | None = 30
) -> "subprocess.CompletedProcess[bytes]":
    """Raises `OSError` if git is missing, and `subprocess.TimeoutExpired`."""
    settings, words = dict(_SETTINGS), list(arguments)
    at = next(i for i, word in enumerate(words) if word[0] != "-" and "=" not in word)
    if words[at] in _SHOWING_CHANGES:
        words[at + 1 : at + 1] = _PLAINLY
    if words[at] in _READING_THE_WORK_TREE:
        settings |= _without_filters(folder)
    environment = {name: value for name, value in os.environ.items() if name not in _REDIRECTS}
    first = int(environment.get("GIT_CONFIG_COUNT") or 0)
    for number, (name, value) in enumerate(settings.items(), first):
        environment |= {f"GIT_CONFIG_KEY_{number}": name, f"GIT_CONFIG_VALUE_{number}": value}
    environment |= {"GIT_CONFIG_COUNT": str(first + len(settings)), "GIT_NO_LAZY_FETCH": "1"}
    # git before 2.31 does not read settings from the environment.
    options = [word for pair in _SETTINGS.items() for word in ("-c", "=".join(pair))]
    return subprocess.run(
        [_program(), "-C", folder, "--no-optional-locks", *options, *words],
        input=given,
        capture_output=True,
        env=environment,
        timeout=seconds,
        check=False,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )


def output(folder: str, *arguments: str) -> str | None:
    """Return what git prints; None if it is missing, or cannot answer in this folder."""
    try:
        done = run(folder, *arguments)
    except (OSError, subprocess.SubprocessError):
        return None
    return None if done.returncode else done.stdout.decode("utf-8", "surrogateescape")


def _without_filters(folder: str) -> dict[str, str]:
    listed = run(folder, "config", "-z", "--name-only", "--get-regexp", r"^filter\.").stdout
    names = filter(None, os.fsdecode(listed).split("\0"))
    return {name: "false" if name.endswith(".required") else "" for name in names}


def _program() -> str:
    """Windows, or a PATH with "." in it, would run a `git` that lies in the current folder."""
    for folder in filter(os.path.isabs, os.get_exec_path()):
        path = os.path.join(folder, "git.exe" if os.name == "nt" else "git")
        if os.path.isfile(path) and os.access(path, os.X_OK):
            return path
    raise FileNotFoundError(2, "It is not on the PATH", "git")
