"""Asking git a question. Nothing here changes a repository."""

import subprocess

from tideover.base.git import run


def git(folder: str, *arguments: str) -> str | None:
    """Return what git prints; None if it is missing, or cannot answer in this folder."""
    try:
        done = run(folder, *arguments)
        done.check_returncode()
    except (OSError, subprocess.SubprocessError):
        return None
    return done.stdout.decode("utf-8", "surrogateescape")
