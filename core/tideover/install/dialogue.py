"""Telling the user what is going on, and asking where there is a terminal."""

import sys
from pathlib import Path


def say(line: str = "") -> None:
    encoding = sys.stdout.encoding or "utf-8"
    print(line.encode(encoding, "backslashreplace").decode(encoding), flush=True)


def can_ask() -> bool:
    return bool(sys.stdin) and sys.stdin.isatty() and sys.stdout.isatty()


def confirm(question: str, *, default: bool) -> bool:
    while True:
        print(question, "[Y/n] " if default else "[y/N] ", end="", flush=True)
        try:
            answer = input().strip().lower()
        except EOFError:
            say()
            return False
        if answer in ("", "y", "yes", "n", "no"):
            return answer.startswith("y") if answer else default


def short(path: str | Path) -> str:
    """Return a path as people write it, from `~`."""
    path = Path(path)
    return str("~" / path.relative_to(Path.home()) if path.is_relative_to(Path.home()) else path)
