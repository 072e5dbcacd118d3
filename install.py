#!/usr/bin/env python3
"""Install Tideover: `python install.py claude`. For more, `python install.py --help`.

Any Python can read this file, even 2.7, so that it can look for one that Tideover runs on.
"""
# ruff: noqa: RUF005, UP031

import glob
import os
import subprocess
import sys

OLDEST, NEWEST = (3, 11), (3, 14)
SCRIPT = os.path.realpath(__file__)


def candidates():
    # type: () -> list[list[str]]
    found = []
    for minor in range(NEWEST[1], OLDEST[1] - 1, -1):
        name = "python3.%d" % minor
        found.append(["py", "-3.%d" % minor] if os.name == "nt" else [name])
        for pattern in (
            "%s/versions/3.%d.*/bin/python" % (os.environ.get("PYENV_ROOT", "~/.pyenv"), minor),
            "~/.local/share/uv/python/cpython-3.%d.*/bin/python" % minor,
            "/opt/homebrew/bin/" + name,
            "/usr/local/bin/" + name,
        ):
            found += [[path] for path in glob.glob(os.path.expanduser(pattern))]
    return found + [["python3"], ["python"]]


def is_supported(python):
    # type: (list[str]) -> bool
    check = "import sys; sys.exit(not %r <= sys.version_info[:2] <= %r)" % (OLDEST, NEWEST)
    try:
        with open(os.devnull, "w") as nowhere:
            return not subprocess.call(python + ["-c", check], stderr=nowhere)
    except OSError:
        return False


def main():
    # type: () -> int
    if OLDEST <= sys.version_info[:2] <= NEWEST:
        sys.dont_write_bytecode = True
        sys.path.insert(0, os.path.join(os.path.dirname(SCRIPT), "core"))
        from tideover.install import bootstrap

        return bootstrap.main(os.path.dirname(SCRIPT), sys.argv[1:])
    cause = "Tideover needs Python %d.%d to %d.%d" % (OLDEST + NEWEST)
    cause += ", and this is %d.%d." % sys.version_info[:2]
    for python in candidates():
        if is_supported(python):
            sys.stderr.write("%s Using %s.\n" % (cause, " ".join(python)))
            return subprocess.call(python + [SCRIPT] + sys.argv[1:])
    sys.stderr.write(
        cause + " No such Python was found.\nInstall one with your package manager, from "
        "python.org or with `uv python install 3.13`, then run this again.\n"
    )
    return 1


if __name__ == "__main__":
    sys.exit(main())
