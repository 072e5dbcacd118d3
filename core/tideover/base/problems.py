"""What a check reports."""

from typing import NamedTuple


class Problem(NamedTuple):
    cause: str
    remedy: str
    #: False if memories are saved and recalled all the same, or the user chose this.
    serious: bool = True
