"""Which of some hundreds of cues a text holds. Each word is searched once in a process."""

from __future__ import annotations

from collections.abc import Iterable

_MOST_REMEMBERED_CHARACTERS = 1_000_000
_START = 3


class CueFinder:
    def __init__(self, cues: Iterable[str]) -> None:
        #: These are few, and a text is searched for each.
        self._short: list[str] = []
        #: A cue may span words, so it is filed under its longest stretch without a space.
        self._by_start: dict[str, list[tuple[str, str]]] = {}
        for cue in set(cues):
            piece = max(cue.split(), key=len, default="")
            if len(piece) < _START:
                self._short.append(cue)
            else:
                self._by_start.setdefault(piece[:_START], []).append((piece, cue))
        self._cues_near: dict[str, tuple[str, ...]] = {}
        self._remembered = 0

    def held_by(self, text: str) -> set[str]:
        if self._remembered > _MOST_REMEMBERED_CHARACTERS:
            self._cues_near, self._remembered = {}, 0
        known, words = self._cues_near, set(text.split())  # another thread may start a new one
        for word in words.difference(known):
            known[word] = self._search(word)
            self._remembered += len(word)
        possible = set(self._short).union(*filter(None, map(known.__getitem__, words)))
        return set(filter(text.__contains__, possible))

    def _search(self, word: str) -> tuple[str, ...]:
        starts = self._by_start.keys() & [word[at : at + _START] for at in range(len(word))]
        return tuple(cue for each in starts for piece, cue in self._by_start[each] if piece in word)
