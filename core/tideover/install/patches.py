"""The way back from a changed file to the original, without a copy of the original.

Settings files hold API keys, which must not spread. Since edits nearly always only insert, the
way back is a list of byte ranges to keep. Only what an edit displaced is spelled out.
"""

import difflib
from itertools import accumulate

#: Each piece is a [start, end] in the changed file, or displaced bytes as Latin-1 text.
Patch = list[list[int] | str]

_STRIDE = 4096


def make(changed: bytes, original: bytes) -> Patch:
    if (ranges := _as_ranges(changed, original, 0)) is not None:
        return ranges
    have, want = changed.splitlines(keepends=True), original.splitlines(keepends=True)
    offsets = [0, *accumulate(map(len, have))]
    patch: Patch = []
    for _, low, high, start, end in difflib.SequenceMatcher(None, have, want).get_opcodes():
        lines = b"".join(want[start:end])
        ranges = _as_ranges(changed[offsets[low] : offsets[high]], lines, offsets[low])
        patch += [lines.decode("latin-1")] if ranges is None else ranges
    return patch


def apply(changed: bytes, patch: Patch) -> bytes:
    return b"".join(
        piece.encode("latin-1") if isinstance(piece, str) else changed[piece[0] : piece[1]]
        for piece in patch
    )


def _as_ranges(changed: bytes, original: bytes, offset: int) -> Patch | None:
    """Spell `original` with pieces of `changed`, in order; None if it takes more than that."""
    ranges: Patch = []
    at = done = 0
    while done < len(original):
        if (at := changed.find(original[done], at)) < 0:
            return None
        have, want = changed[at : at + _STRIDE], original[done : done + _STRIDE]
        length = min(len(have), len(want))
        if have != want:
            length = next((n for n in range(length) if have[n] != want[n]), length)
        ranges.append([offset + at, offset + at + length])
        at, done = at + length, done + length
    return ranges
