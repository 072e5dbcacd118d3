"""Questions to git whose answers upkeep acts on, so that a failure must not pass for "no"."""

import os
import subprocess

from tideover.base import git
from tideover.base.errors import SetupError
from tideover.base.repository import Repository


class Git:
    def __init__(self, repository: Repository) -> None:
        self._folder = repository.common_dir
        # A linked work tree may have been removed since the hook ran.
        self._root = repository.root if os.path.isdir(repository.git_dir) else self._folder
        self._options = ("--literal-pathspecs", *["--git-dir=."] * (self._root == self._folder))

    def lines(self, *arguments: str, given: str = "", may_fail: bool = False) -> list[str]:
        try:
            done = git.run(self._root, *self._options, *arguments, given=os.fsencode(given))
            if not may_fail:
                done.check_returncode()
        except (OSError, subprocess.SubprocessError) as error:
            how = "was not found" if isinstance(error, OSError) else "failed"
            raise SetupError(
                f"git {how}, so memories were not checked against {self._folder}.",
                remedy="Check that `git log` works there. They are left as they are.",
            ) from None
        return done.stdout.decode("utf-8", "surrogateescape").split("\n")[:-1]
