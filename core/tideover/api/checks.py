"""Checks on what callers pass, each with an error that says what would do."""

from collections.abc import Collection

from tideover.base.errors import ConflictError, InvalidInputError

#: Stands for "no limit".
MOST_ROWS = 10_000_000


def one_of(value: str | None, allowed: Collection[str], what: str) -> None:
    if value is not None and value not in allowed:
        raise InvalidInputError(
            f"{value[:40]!r} is not a {what}.", remedy=f"Use one of: {', '.join(allowed)}."
        )


def within(value: int | None, lowest: int, highest: int, what: str) -> None:
    if value is not None and not lowest <= value <= highest:
        raise InvalidInputError(
            f"The {what} cannot be {value}.", remedy=f"Give a number from {lowest} to {highest:,}."
        )


def page(limit: int | None, offset: int) -> int:
    """Check a limit and an offset, and return the limit as a number."""
    within(limit, 0, MOST_ROWS, "limit")
    within(offset, 0, MOST_ROWS, "offset")
    return MOST_ROWS if limit is None else limit


def unchanged(id: str, hash: str, if_hash: str | None, command: str = "show") -> None:
    if if_hash not in (None, hash):
        raise ConflictError(
            f"{id[:8]} has changed since it was read. Nothing was changed.",
            remedy=f"Read it again with `tideover {command} {id[:8]}`.",
        )
