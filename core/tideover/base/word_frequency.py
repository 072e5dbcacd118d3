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
#: Rarer words are listed only for distilling a model.
_FIRST_RARE_LINE = b"\n2 "


class _Counts(dict[str, int]):
    """Looks each word up in the file's bytes when asked. Parsing it would cost a hook 2 ms."""

    def __init__(self) -> None:
        self._lines = b""

    def __missing__(self, word: str) -> int:
        if not (word.isascii() and word.isalnum() and word.islower()):
            return 0
        if not self._lines:
            lines = _file()
            first = lines.index(b"\n", lines.index(b"\n#") + 1)  # after two lines of comment
            self._lines = lines[first : lines.index(_FIRST_RARE_LINE) + 1].replace(b"\n", b" \n")
        at = self._lines.find(f" {word} ".encode())
        line = self._lines.rfind(b"\n", 0, max(at, 0))
        count = int(self._lines[line : self._lines.index(b" ", line)]) if at >= 0 else 0
        if len(self) < 50_000:
            self[word] = count
        return count


#: `COUNTS[word]` is its count in `PER` words if it is among the few thousand commonest, or else 0.
COUNTS = _Counts()


def read() -> dict[str, int]:
    """Return every listed word with its count."""
    lines = (line.split() for line in _file().decode().splitlines() if not line.startswith("#"))
    return {word: int(count) for count, *words in lines for word in words}


def _file() -> bytes:
    with open(os.path.join(os.path.dirname(__file__), "word_frequency.txt"), "rb", 0) as file:
        return file.read().replace(b"\r", b"")
