"""Counting tokens where no vocabulary can be loaded."""

from __future__ import annotations


def estimate(text: str) -> int:
    """Return a count that errs high."""
    total = 0
    for word in text.split():
        if not word.isascii():
            total += 1 + len(word.encode("utf-8", "replace")) * 2 // 3
        elif word.isalpha():
            total += 1 + len(word) // 7
        else:
            total += 1 + len(word) // 2
    return total + text.count("\n")
