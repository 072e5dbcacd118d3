"""Runs a hook as `python -I -S tideover-hook.py HARNESS`, from `bin/` in Tideover's folder.

`-S` saves a third of Python's start, so the installer lists the import paths in `paths`.
"""

import os
import sys

here = os.path.dirname(os.path.abspath(__file__))
if not os.environ.get("TIDEOVER_HOME"):
    os.environ["TIDEOVER_HOME"] = os.path.dirname(here)
with open(os.path.join(here, "paths"), "rb") as paths:
    sys.path += map(os.fsdecode, paths.read().splitlines())

from tideover.lifecycle import quick_start  # noqa: E402

quick_start.begin()

from tideover.lifecycle.hook import main  # noqa: E402

main(sys.argv[1])
