"""The work tree as it is now, and what its history says was once in it."""

import os
import re
from collections.abc import Collection, Iterator
from functools import cached_property
from typing import NamedTuple

from tideover.base.repository import Repository
from tideover.upkeep.git import Git

_MOST_FILES = 200_000
#: Past this, the code is not searched for names, and none is taken to be gone.
_MOST_CODE_BYTES = 64 * 1024 * 1024
_LARGEST_FILE = 1024 * 1024
_MOST_COMMITS = "--max-count=5000"
#: Prose goes on naming what the code has lost, and a vault holds the memories themselves.
_PROSE = (".md", ".mdc", ".rst", ".txt", ".lock", ".jsonl", ".svg", ".map")
_IDENTIFIER = re.compile(rb"[A-Za-z_]\w{3,}")
_UNVISITED = ("node_modules", "__pycache__", "venv", "target")
_COMMIT = "\x01"
_PLAIN_DIFF = ("--no-color", "--no-relative")


class Edit(NamedTuple):
    """A commit; or, with an empty `commit`, what is not committed yet."""

    commit: str
    at: float

    def __str__(self) -> str:
        return f"in {self.commit}" if self.commit else "from the work tree"


class Lines(NamedTuple):
    """What an edit did to one file."""

    edit: Edit
    path: str
    removed: str
    added: str


UNCOMMITTED = Edit("", float("inf"))


class Tree:
    """One look at a work tree. Each question is put to git at most once, and only when asked."""

    def __init__(self, repository: Repository, since: float) -> None:
        self.root = repository.root
        self._since = f"--max-age={max(0, int(since))}"
        self.in_git = bool(repository.git_dir)
        self._git = Git(repository) if self.in_git else None

    @cached_property
    def paths(self) -> list[str]:
        """Every file that is there and is not ignored."""
        if self._git is None:
            return list(self._walk())
        arguments = ("-c", "core.quotePath=false", "ls-files")
        deleted = set(self._git.lines(*arguments, "--deleted"))
        listed = self._git.lines(*arguments, "--cached", "--others", "--exclude-standard")
        return [path for path in listed if path not in deleted]

    def holds(self, name: str) -> bool:
        """Tell whether a file or folder is there, by its whole path or by the end of it."""
        full = os.path.join(self.root, name)
        if name in self._endings or not os.path.isdir(full):
            return name in self._endings or os.path.lexists(full)
        return any(names for _, _, names in os.walk(full))  # ignored by git, or left empty

    def fate(self, name: str) -> tuple[Edit, str] | None:
        """Return the edit that took a path away, and its new name if it was only renamed."""
        found = None
        for _ in range(20):  # it may have been renamed again
            if (step := self._step(name)) is None:
                break
            found, name = step, step[1]
            if not name or self.holds(name):
                break
        return found

    def read(self, path: str) -> bytes:
        """Return a regular file's bytes, or none if it is large or cannot be read."""
        full = os.path.join(self.root, path)
        try:
            if os.path.islink(full) or not os.path.isfile(full):
                return b""
            with open(full, "rb") as file:
                data = file.read(_LARGEST_FILE + 1)
        except OSError:
            return b""
        return data if len(data) <= _LARGEST_FILE else b""

    @cached_property
    def identifiers(self) -> set[bytes] | None:
        """Every name in the code; None if there is too much code to tell."""
        found: set[bytes] = set()
        size = 0
        for path in filter(is_code, self.paths):
            data = self.read(path)
            if (size := size + len(data)) > _MOST_CODE_BYTES:
                return None
            if b"\0" not in data[:8000]:
                found.update(_IDENTIFIER.findall(data))
        return found

    def changes_naming(self, identifiers: Collection[str]) -> list[Lines]:
        return self._patches(f"-G{'|'.join(identifiers)}", "--")

    def changes_to(self, paths: Collection[str]) -> list[Lines]:
        return self._patches("--", *paths) if paths else []

    @cached_property
    def subjects(self) -> list[tuple[Edit, str]]:
        """The first line of each commit, newest first."""
        lines = self._log("--no-merges", "--format=%h %ct %s")
        parted = ((f"{line} ").split(" ", 2) for line in lines)
        return [(Edit(commit, float(at)), subject.strip()) for commit, at, subject in parted]

    @cached_property
    def departures(self) -> dict[str, tuple[Edit, str]]:
        """For each path that was deleted or renamed, the last edit to do so and the new name."""
        found: dict[str, tuple[Edit, str]] = {}
        for edit, line in self._history(
            "--name-status", "--find-renames", "--diff-filter=DR", "--"
        ):
            status, *paths = line.split("\t")
            if paths:
                found.setdefault(paths[0], (edit, paths[1] if status.startswith("R") else ""))
        return found

    def _step(self, name: str) -> tuple[Edit, str] | None:
        if name in self.departures:
            return self.departures[name]
        fates = []
        for path in self._departed_endings.get(name, ()):
            edit, new = self.departures[path]
            before, _, after = f"/{path}/".partition(f"/{name}/")
            tail = f"/{after}".rstrip("/")
            if new.endswith(tail):  # a folder is renamed if its files kept their names
                new = new[: len(new) - len(tail)]
                new = f"/{new}".removeprefix(f"{before}/") if before else new
            fates.append((edit, new.lstrip("/")))
        if not fates:
            return None
        renamed = [new for _, new in fates if new]
        likeliest = max(renamed, key=renamed.count, default="")
        moved_whole = renamed.count(likeliest) > len(fates) / 2
        latest = max((edit for edit, _ in fates), key=lambda edit: edit.at)
        return latest, likeliest if moved_whole else ""

    @cached_property
    def _endings(self) -> set[str]:
        return {ending for path in self.paths for ending in _runs(path)}

    @cached_property
    def _departed_endings(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for path in self.departures:
            for ending in _runs(path):
                found.setdefault(ending, []).append(path)
        return found

    def _patches(self, *arguments: str) -> list[Lines]:
        found: list[tuple[Edit, str, list[str], list[str]]] = []
        for edit, line in self._history("--patch", "--unified=0", "--no-renames", *arguments):
            if line.startswith("diff --git "):
                found.append((edit, line.rpartition("/")[2].rstrip('"'), [], []))
            elif found and line.startswith(("-", "+")) and not line.startswith(("--- ", "+++ ")):
                (found[-1][2] if line[0] == "-" else found[-1][3]).append(line[1:])
        return [Lines(edit, name, "\n".join(old), "\n".join(new)) for edit, name, old, new in found]

    def _history(self, *arguments: str) -> Iterator[tuple[Edit, str]]:
        """Yield the lines of a diff of the work tree, then those of each commit, newest first."""
        edit = UNCOMMITTED
        lines = self._ask(
            "-c", "diff.autoRefreshIndex=false", "diff", "HEAD", *_PLAIN_DIFF, *arguments
        )
        for line in lines + self._log(f"--format={_COMMIT}%h %ct", *_PLAIN_DIFF, *arguments):
            if line.startswith(_COMMIT):
                commit, at = line[1:].split()
                edit = Edit(commit, float(at))
            else:
                yield edit, line

    def _log(self, *arguments: str) -> list[str]:
        return self._ask("log", _MOST_COMMITS, self._since, *arguments)

    def _ask(self, *arguments: str) -> list[str]:
        if self._git is None or not self._has_commits:
            return []
        return self._git.lines("-c", "core.quotePath=false", *arguments)

    @cached_property
    def _has_commits(self) -> bool:
        return bool(
            self._git and self._git.lines("rev-parse", "-q", "--verify", "HEAD", may_fail=True)
        )

    def _walk(self) -> Iterator[str]:
        count = 0
        for folder, folders, names in os.walk(self.root):
            folders[:] = [name for name in folders if name[0] != "." and name not in _UNVISITED]
            for name in names:
                yield os.path.relpath(os.path.join(folder, name), self.root).replace(os.sep, "/")
            if (count := count + len(names)) > _MOST_FILES:
                return


def is_code(path: str) -> bool:
    return not path.endswith(_PROSE)


def _runs(path: str) -> Iterator[str]:
    """Yield each name by which a file or one of its folders may be called."""
    parts = path.split("/")
    for start in range(len(parts)):
        for end in range(start + 1, len(parts) + 1):
            yield "/".join(parts[start:end])
