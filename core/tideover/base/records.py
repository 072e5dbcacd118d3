"""`typing.NamedTuple` for the modules that load before compaction.

The standard one compiles a constructor for each class, and twenty cost a quarter of a Python start.
It makes instances faster, though, so it stays in use for what is made by the thousand.
"""

from _collections import _tuplegetter  # type: ignore[import-not-found]
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

__all__ = ["NamedTuple"]


class _WithFields(type):
    """Turns each annotated name into a place in the tuple."""

    def __new__(cls, name: str, bases: tuple[type, ...], body: dict[str, Any]) -> Any:
        made: Any = super().__new__(cls, name, bases, body | {"__slots__": ()})
        made._fields = tuple(made.__annotations__)
        made._field_defaults = {field: body[field] for field in made._fields if field in body}
        for place, field in enumerate(made._fields):
            setattr(made, field, _tuplegetter(place, None))
        return made


class _Record(tuple[Any, ...], metaclass=_WithFields):
    def __new__(cls: Any, /, *values: Any, **named: Any) -> Any:
        fields, defaults = cls._fields, cls._field_defaults
        if len(values) == len(fields) and not named:
            return tuple.__new__(cls, values)
        try:
            for field in fields[len(values) :]:
                values += (named.pop(field) if field in named else defaults[field],)
        except KeyError as missing:
            raise TypeError(f"{cls.__name__} needs {missing}") from None
        if named or len(values) > len(fields):
            raise TypeError(f"{cls.__name__} takes each of {fields} once, and nothing else")
        return tuple.__new__(cls, values)

    @classmethod
    def _make(cls, values: Iterable[Any]) -> Any:
        return cls(*values)

    def _asdict(self: Any) -> dict[str, Any]:
        return dict(zip(self._fields, self, strict=True))

    def _replace(self: Any, /, **changed: Any) -> Any:
        values = list(map(changed.pop, self._fields, self))
        return type(self)(*values, **changed)

    def __getnewargs__(self) -> tuple[Any, ...]:
        return tuple(self)

    def __repr__(self) -> str:
        shown = ", ".join(f"{field}={value!r}" for field, value in self._asdict().items())
        return f"{type(self).__name__}({shown})"


if TYPE_CHECKING:
    from typing import NamedTuple
else:
    NamedTuple = _Record
