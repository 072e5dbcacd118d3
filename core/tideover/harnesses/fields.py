"""Reading JSON that another program wrote, in which any value may be missing or of any type."""

from __future__ import annotations

from tideover.base import quickjson

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Json = dict[str, Any]


def text(source: object, *keys: str) -> str:
    """Return the first of the keys' values that is a string with something in it."""
    if isinstance(source, dict):
        for key in keys:
            if (value := source.get(key)) and isinstance(value, str):
                return value
    return ""


def table(source: object, key: str) -> Json:
    value = source.get(key) if isinstance(source, dict) else None
    return value if isinstance(value, dict) else {}


def tables(source: object, key: str) -> list[Json]:
    value = source.get(key) if isinstance(source, dict) else None
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def strings(source: object, key: str) -> list[str]:
    value = source.get(key) if isinstance(source, dict) else None
    return [item for item in value if isinstance(item, str)] if isinstance(value, list) else []


def embedded(source: str) -> Json:
    """Return the object that a text holds as JSON, or an empty one."""
    try:
        value = quickjson.loads(source)
    except ValueError:
        return {}
    return value if isinstance(value, dict) else {}


def paths(source: object, *keys: str) -> tuple[str, ...]:
    """Return the path under the first of the keys, in the form that an event takes."""
    return (path,) if (path := text(source, *keys)) else ()
