"""Try to make Tideover lose something, and print the counts. Linux only.

    python -m benchmarks.stress [PART...] [--quick] [--seed N]

It runs in mount and network namespaces of its own, so the disks that it fills are its own and
there is no network. It exits 1 if anything went wrong.
"""

import argparse
import importlib
import os
import random
import sys
import time

from benchmarks.stress import PARTS, processes
from benchmarks.stress.tally import Tally

_ISOLATED = "--isolated"


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    parser.add_argument("--quick", action="store_true", help="the small sizes that the tests run")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument(_ISOLATED, action="store_true", help=argparse.SUPPRESS)
    asked = parser.parse_args()
    if unknown := set(asked.parts) - set(PARTS):
        parser.error(f"there is no part {min(unknown)}; use one of: {', '.join(PARTS)}")
    if not asked.isolated:
        again = [sys.executable, "-m", __package__, _ISOLATED, *sys.argv[1:]]
        os.execvp("unshare", ["unshare", "--map-root-user", "--mount", "--net", *again])
    processes.adopt_orphans()
    wrong = 0
    for name in asked.parts or PARTS:
        tally, began = Tally(), time.monotonic()
        part = importlib.import_module(f"{__package__}.{name}")
        part.run(tally, random.Random(f"{name} {asked.seed}"), asked.quick)
        print(f"{name} ({time.monotonic() - began:.0f} s)\n{tally}", flush=True)
        wrong += tally.wrong
    print(f"{wrong} things went wrong." if wrong else "Nothing was lost.")
    sys.exit(bool(wrong))


main()
