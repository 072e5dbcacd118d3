"""Checks on what callers pass, each with an error that says what would do."""

from collections.abc import Collection

from tideover.base.errors import InvalidInputError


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
