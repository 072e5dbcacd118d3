"""How often English words come up in talk about software."""

from __future__ import annotations

import os

#: Words that say nothing about a subject.
FUNCTION_WORDS = frozenset(
    """a about above after again against ain all also am an and any are aren as at be because been
    before being below between both but by can cannot cant could couldn did didn didnt do does doesn
    doesnt doing don done dont during each either else etc even ever every few for from further had
    hadn has hasn have haven having he her here hers herself him himself his how however i if im in
    into is isn isnt it its itself ive just let lets ll many may maybe me might more most much must
    my myself neither no nor not now of off ok okay on once one only onto or other our ours out over
    own per please pls quite rather re really s same shall she should shouldn since so some such t
    than thanks that thats the their theirs them then there these they this those though through to
    too under until up upon us ve very via was wasn we were weren what whats when where whether
    which while who whom whose why will with within without won wont would wouldn yeah yes yet you
    your yours""".split()  # noqa: SIM905  as a list it would take 200 lines
)
PER = 100_000
_LEAST_COMMON = 4
_common: dict[str, int] = {}


def common() -> dict[str, int]:
    """Return the few thousand commonest words, each with its count in `PER` words."""
    if not _common:
        _common.update(read(_LEAST_COMMON))
    return _common


def read(least: int = 1) -> dict[str, int]:
    with open(os.path.join(os.path.dirname(__file__), "word_frequency.txt"), "rb") as file:
        lines = file.read().decode().splitlines()
    counts: dict[str, int] = {}
    for line in lines:
        count, *words = line.split()
        if count != "#":
            if int(count) < least:
                break
            counts |= dict.fromkeys(words, int(count))
    return counts
