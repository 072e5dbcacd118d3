"""How much a word looks like a password when nothing names it as one."""

from __future__ import annotations

import os

from tideover.redact import shapes, words
from tideover.redact.rule import Pattern

UNLIKELY, LIKELY, UNMISTAKABLE = range(3)

_FAVOURITES = words.vocabulary(
    """letmein iloveyou qwerty qwertyuiop asdfgh asdfghjkl trustno1 hunter2 swordfish opensesame
    1q2w3e4r 1qaz2wsx correcthorsebatterystaple welcome1 password1 toor changeit"""
)
_FAVOURITE_NUMBER = Pattern(r"[A-Za-z][!@#$]?(?:123\d*|321|007|(?:19|20)\d\d)[!@#$*?]*$")
_ISSUE = Pattern(r"[a-z.-]+#\d+")
_LEET = Pattern(r"[a-z][013457@$]{1,2}[a-z]")
_VERSIONED = Pattern(
    r"@(?:\d{1,2}$|[v^~]?\d+\.|latest|next|main|\w[\w-]*\.\w)|\d\.\d|[\[\]{}\\]|\*\*|%[\dA-F]{2}.*%[\dA-F]{2}"
)
_NUMBERED_ITEMS = words.vocabulary("issue pr bug ticket finding step item task error test build")
_common: set[str] = set()


def is_common(word: str) -> bool:
    """Say whether programmers write this word often, which makes it a poor sign of a password."""
    if not _common:
        with open(
            os.path.join(os.path.dirname(__file__), "common_words.txt"), encoding="utf-8"
        ) as file:
            _common.update(file.read().split(), words.ORDINARY, words.NAMING, words.NUMBERED)
    return word in _common or word.removesuffix("s") in _common


def likeness(value: str) -> int:
    """Return UNLIKELY for web-01, LIKELY for dragon42 and UNMISTAKABLE for Dragon#42."""
    if value.lower() in _FAVOURITES:
        return UNMISTAKABLE
    if (
        not 6 <= len(value) <= 40
        or not shapes.is_chosen(value)
        or (shapes.is_hex(value) and not value.startswith("abc12"))
    ):
        return UNLIKELY
    if _VERSIONED().search(value) or not value.isascii() or value[0] in "-.":
        return UNLIKELY
    if (
        value.isupper()
        and not value.isalnum()
        and value[-1].isalnum()
        and not shapes.is_random(value)
    ):
        return UNLIKELY  # a constant, a ticket or a standard
    letters = [part for part in shapes.split_words(value) if part.isalpha()]
    rare = any(len(part) > 3 and not is_common(part) for part in letters)
    known = sum(len(part) for part in letters if len(part) > 2 and is_common(part))
    irregular = (
        2 * known < sum(map(len, letters)) and len(value) >= 8 and shapes.oddness(value) > 0.45
    )
    leet = bool(_LEET().search(value.lower())) and (rare or not known) and value[0].isalpha()
    favourite = bool(_FAVOURITE_NUMBER().search(value))
    named = len(letters) == 1 and len(letters[0]) > 5 and value.isalnum() and value[-3:].isdigit()
    loud = any(mark in value.lstrip("@#$*&") for mark in "!@#$%^&*")
    if not shapes.has_digit(value):
        return LIKELY if (loud and (leet or irregular)) else UNLIKELY
    if _ISSUE().fullmatch(value):
        return LIKELY if rare else UNLIKELY
    if loud and (
        rare
        or irregular
        or leet
        or favourite
        or (value[0].isupper() and letters[0] not in _NUMBERED_ITEMS)
    ):
        return UNMISTAKABLE
    return (
        LIKELY
        if rare
        or favourite
        or named
        or (irregular and value.isalnum())
        or (leet and value.isalnum())
        else UNLIKELY
    )
