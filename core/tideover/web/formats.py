"""How values read on a page. These are the templates' filters."""

import re
import time

from markupsafe import Markup, escape

_AGES = (("y", 365 * 86400), ("mo", 30 * 86400), ("d", 86400), ("h", 3600), ("min", 60))
_CODE = re.compile(r"`([^`\n]+)`")


def stamp(at: float, pattern: str = "%Y-%m-%d %H:%M") -> str:
    # Imported times can be anything, and Windows refuses those near or before the epoch.
    return time.strftime(pattern, time.localtime(min(max(at, 86400), 2**34)))


def ago(at: float) -> Markup:
    seconds = time.time() - at
    spans = (f"{abs(seconds) // size:.0f} {unit}" for unit, size in _AGES if abs(seconds) >= size)
    span = next(spans, "")
    words = "just now" if not span else f"{span} ago" if seconds > 0 else f"in {span}"
    return Markup('<time datetime="{0}" title="{0}">{1}</time>').format(stamp(at), words)


def number(value: float) -> str:
    return f"{value:,.0f}"


def counted(count: float, one: str, many: str = "") -> str:
    return f"{number(count)} {one if count == 1 else many or one + 's'}"


def size(count: float) -> str:
    for unit, length in (("GB", 1e9), ("MB", 1e6), ("kB", 1e3)):
        if count >= length:
            return f"{count / length:.1f} {unit}"
    return f"{count:.0f} B"


def clip(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1].rstrip() + "…"


def short(id: str) -> str:
    return id[:8]


def commands(text: str) -> Markup:
    """Set the `commands` in one of our own messages as code."""
    return Markup(_CODE.sub(r"<code>\1</code>", str(escape(text))))


FILTERS = {
    each.__name__: each for each in (stamp, ago, number, counted, size, clip, short, commands)
}
