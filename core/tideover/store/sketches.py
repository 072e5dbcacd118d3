"""Shortlisting the memories nearest to a vector without reading their vectors.

Only the sign of each dimension is kept, laid out in planes: one bit of a plane for each memory.
Python's long integers then count, for all memories at once, how many of the query's strongest
dimensions agree. A block holds one plane for each dimension, then one of the rows that are present.
"""

from __future__ import annotations

from tideover.store.connection import Store

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

_ROWS = 2048
_PLANE_BYTES = _ROWS // 8
_DIMENSIONS_COMPARED = 96
_IS_NEGATIVE = bytes(value >> 7 for value in range(256))


def add(store: Store, vectors: Mapping[int, bytes]) -> None:
    blocks: dict[int, bytearray] = {}
    for n, vector in vectors.items():
        block, size = n // _ROWS, (len(vector) + 1) * _PLANE_BYTES
        if block not in blocks:
            blocks[block] = bytearray(_read(store, block) or size)
        _set_row(blocks[block], n, vector.translate(_IS_NEGATIVE) + b"\1")
    store.run_many("REPLACE INTO sketches VALUES (?, ?)", blocks.items())


def remove(store: Store, n: int) -> None:
    if planes := bytearray(_read(store, n // _ROWS)):
        _set_row(planes, n, bytes(len(planes) // _PLANE_BYTES))
        store.run("UPDATE sketches SET planes = ? WHERE block = ?", (planes, n // _ROWS))


def shortlist(store: Store, vector: bytes, count: int) -> list[int]:
    """Return the numbers of `count` memories among which the nearest very probably are."""
    values = memoryview(vector).cast("b").tolist()
    strongest = sorted(range(len(values)), key=lambda i: -abs(values[i]))[:_DIMENSIONS_COMPARED]
    parts = [slice(i * _PLANE_BYTES, (i + 1) * _PLANE_BYTES) for i in (len(values), *strongest)]
    blocks = {
        block: [planes[part] for part in parts]
        for block, planes in store.db.execute("SELECT block, planes FROM sketches ORDER BY block")
    }
    if not blocks:
        return []
    pieces = zip(*blocks.values(), strict=True)
    present, *negative = (int.from_bytes(b"".join(each), "little") for each in pieces)
    agreeing = [
        p if values[i] < 0 else p ^ present for i, p in zip(strongest, negative, strict=True)
    ]
    numbers = list(blocks)
    places = _highest(_add_up(agreeing), present, count)
    return [numbers[place // _ROWS] * _ROWS + place % _ROWS for place in places]


def _add_up(planes: list[int]) -> list[int]:
    """Add planes bit by bit. The result's planes are binary digits, the lowest first."""
    digits = []
    while planes:
        total, carries = planes.pop(), []
        while planes:
            a, b = planes.pop(), planes.pop() if planes else 0
            partial = total ^ a
            carries.append((total & a) | (partial & b))
            total = partial ^ b
        digits.append(total)
        planes = carries
    return digits


def _highest(digits: list[int], present: int, count: int) -> list[int]:
    """Return the places of the `count` highest sums. Of equal ones the newest are taken."""
    above, level = 0, present
    for digit in reversed(digits):
        if (above | level & digit).bit_count() > count:
            level &= digit
        else:
            above |= level & digit
            level ^= level & digit
    places: list[int] = []
    for group in (above, level):
        bits, at = f"{group:b}", -1
        while len(places) < count and (at := bits.find("1", at + 1)) >= 0:
            places.append(len(bits) - 1 - at)
    return places


def _read(store: Store, block: int) -> bytes:
    return store.value("SELECT planes FROM sketches WHERE block = ?", (block,)) or b""


def _set_row(planes: bytearray, n: int, bits: bytes) -> None:
    """Set one row in every plane. `bits` has a byte, 0 or 1, for each."""
    byte, bit = divmod(n % _ROWS, 8)
    mask = int.from_bytes(b"\1" * len(bits)) << bit
    column = int.from_bytes(planes[byte::_PLANE_BYTES]) & ~mask | int.from_bytes(bits) << bit
    planes[byte::_PLANE_BYTES] = column.to_bytes(len(bits))
