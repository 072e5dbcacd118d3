"""Counting tokens where no vocabulary can be loaded.

The rates are those of GPT-2's vocabulary, which needs more tokens for prose than any in use today.
"""

from __future__ import annotations

from tideover.base.word_frequency import COUNTS

_MARGIN = 1.045
_MARKS = "".join(chr(code) for code in range(33, 127) if not chr(code).isalnum())
_KINDS = {
    **dict.fromkeys(map(ord, _MARKS), "."),
    **dict.fromkeys(range(ord("0"), ord("9") + 1), "0"),
    **dict.fromkeys(range(ord("a"), ord("z") + 1), "a"),
    **dict.fromkeys(range(ord("A"), ord("Z") + 1), "A"),
}
#: Tokens for each character below a code point. Elsewhere, one for each byte.
_SCRIPTS = (
    (0x0100, 1.1),  # Latin-1
    (0x0370, 1.8),  # other accents
    (0x0400, 1.35),  # Greek
    (0x0450, 1.2),  # Russian
    (0x05D0, 2.0),
    (0x0650, 1.3),  # Hebrew, Arabic
    (0x0800, 2.0),
    (0x0900, 0.0),
    (0x0980, 2.0),  # Devanagari
    (0x0E00, 0.0),
    (0x0E80, 2.05),  # Thai
    (0x2010, 0.0),
    (0x2018, 1.1),  # dashes
    (0x2030, 2.0),  # quotation marks
    (0x2190, 0.0),
    (0x2194, 1.3),  # arrows
    (0x3000, 0.0),
    (0x3100, 1.2),  # kana
    (0x4E00, 0.0),
    (0xA000, 2.25),  # Han
    (0xAC00, 0.0),
    (0xD7B0, 2.9),  # Hangul
)


def estimate(text: str) -> int:
    """Return a count that is near for one line, and errs high for a package of several."""
    chunks = text.split()
    others = [chunk for chunk in chunks if not COUNTS[chunk]]
    # An unknown word is cheap in English, where it is most likely a token too, and dear elsewhere.
    telling = [chunk for chunk in chunks if len(chunk) > 3 and chunk.isalpha() and chunk.islower()]
    english = (sum(COUNTS[chunk] > 0 for chunk in telling) + 0.35) / (len(telling) + 1)
    per_letter = 0.11 if english > 0.6 else 0.25 if english > 0.34 else 0.37
    total = len(chunks) - len(others) + sum(_chunk(c, per_letter) for c in others)
    return int(total * _MARGIN + 0.55) + text.count("\n") + text.count("  ") + text.count("\t")


def _chunk(chunk: str, per_letter: float) -> float:
    """Return the tokens of text without spaces, run by run of letters, digits or marks."""
    kinds = chunk.translate(_KINDS)
    total, start = 0.0, 0
    while start < len(chunk):
        kind, rest = kinds[start], kinds[start + 1 : start + 64]
        capitalised = kind == "A" and rest[:1] == "a"
        length = 1 + len(rest) - len(rest.lstrip("a" if capitalised else kind))
        if kind == "0":
            total += max(1, length / 2)
        elif kind == ".":
            total += max(1, length * 0.6)
        elif kind not in "aA":
            total += length * _character(kind) * _MARGIN + 0.3 * (not start)
        elif kind == "A" and not capitalised:
            total += max(1, 0.6 + length * 0.4)
        elif COUNTS[chunk[start : start + length].lower()]:
            total += 1 + 0.14 * max(0, length - 4) * (bool(start) + 0.3 * capitalised)
        else:
            rate = 0.6 if length > 24 else max(per_letter, 0.24) if start else per_letter
            total += max(1, 0.65 + length * rate)
        start += length
    return total


def _character(character: str) -> float:
    code = ord(character)
    rate = next((rate for end, rate in _SCRIPTS if code < end), 0.0)
    return rate or (3.0 if code < 0x10000 else 3.5)
