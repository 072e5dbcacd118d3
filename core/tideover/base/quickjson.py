"""JSON for hooks. It calls the standard library's C code directly, because importing `json`
or `orjson` costs as much as starting Python."""

from __future__ import annotations

import _json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class _Options:
    strict = False
    object_hook = object_pairs_hook = array_hook = None
    parse_float = parse_constant = float
    parse_int = int


_scan = _json.make_scanner(_Options())  # type: ignore[arg-type]


def loads(data: str | bytes) -> Any:
    """Parse one JSON document. Raises `ValueError` if it is anything else."""
    text = data.decode("utf-8", "replace") if isinstance(data, bytes) else data
    text = text.strip("\ufeff \t\r\n")
    try:
        value, end = _scan(text, 0)
    # The scanner reports a syntax error as SystemError when `json` has not been imported.
    except (StopIteration, SystemError, RecursionError):
        raise ValueError("not valid JSON") from None
    if end != len(text):
        raise ValueError("not valid JSON")
    return value


def load_file(path: str) -> Any:
    """Return the content of one of Tideover's disposable files; None if it is gone or cut off."""
    try:
        with open(path, "rb", buffering=0) as file:
            return loads(file.read())
    except (OSError, ValueError):
        return None


def load_table(path: str) -> dict[str, Any]:
    """Do the same for a file that should hold an object. Anything else counts as an empty one."""
    found = load_file(path)
    return found if isinstance(found, dict) else {}


def dumps(value: object) -> str:
    """Return compact JSON in ASCII, which survives any code page and any split of a pipe."""
    if isinstance(value, str):
        return _json.encode_basestring_ascii(value)
    if isinstance(value, dict):
        return "{" + ",".join(f"{dumps(str(k))}:{dumps(v)}" for k, v in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ",".join(map(dumps, value)) + "]"
    if value is None:
        return "null"
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, int | float):
        return repr(value) if value - value == 0 else "null"
    raise TypeError(f"{type(value).__name__} has no JSON form")
