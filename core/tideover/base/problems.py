"""What a check reports."""

from typing import NamedTuple


class Problem(NamedTuple):
    cause: str
    remedy: str
