"""Reading text as people's editors save it."""

import codecs
import os

from tideover.base.errors import InvalidInputError

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def read_text(path: str | os.PathLike[str], *, max_bytes: int) -> str:
    """Return a file's text with plain line feeds, from UTF-8, or UTF-16 or UTF-32."""
    try:
        with open(path, "rb") as file:
            data = file.read(max_bytes + 1)
    except OSError as error:
        raise InvalidInputError(
            f"{path} cannot be read: {error.strerror}.",
            remedy="Check the path and its permissions.",
        ) from None
    if len(data) > max_bytes:
        raise InvalidInputError(
            f"{path} is larger than the limit of {max_bytes:,} bytes.", remedy="Split or trim it."
        )
    return decode(data, name=os.fspath(path)).replace("\r\n", "\n").replace("\r", "\n")


def decode(data: bytes, *, name: str) -> str:
    try:
        return data.decode(_encoding(data))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InvalidInputError(
            f"{name}, line {line}, is not UTF-8 text.", remedy="Save it as UTF-8."
        ) from None


def _encoding(data: bytes) -> str:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    # UTF-16 without a mark: most text opens with an ASCII character, half of which is zero.
    if data[1:2] == b"\0":
        return "utf-16-le"
    return "utf-16-be" if data[:1] == b"\0" else "utf-8-sig"
