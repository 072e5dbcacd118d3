"""Printing: Rich on a terminal, plain lines in a pipe, JSON on request."""

import json
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from tideover.api.results import plain
from tideover.base.memory import Memory

_CONTROLS = dict.fromkeys([*range(9), *range(11, 32), *range(0x7F, 0xA0)], "\ufffd")


def printable(text: str) -> str:
    """Keep stored text from sending commands to the terminal."""
    return text.translate(_CONTROLS)


def short(id: str) -> str:
    return id[:8]


def minute(at: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(min(max(at, 86400), 2**34)))


def print_json(value: Any) -> None:
    print(json.dumps(plain(value), ensure_ascii=False, indent=2 if sys.stdout.isatty() else None))


def print_table(columns: Sequence[str], rows: Iterable[Sequence[str]], *, empty: str = "") -> None:
    """Print rows, whose last column is the long one. With none, print `empty`."""
    cells = [[printable(" ".join(cell.split())) for cell in row] for row in rows]
    if not cells:
        print(empty, file=sys.stderr, end="\n" if empty else "")
    elif not sys.stdout.isatty():
        print("\n".join("\t".join(row) for row in cells))
    else:
        from rich.console import Console
        from rich.table import Table
        from rich.text import Text

        table = Table(box=None, pad_edge=False, header_style="dim", show_header=any(columns))
        for position, name in enumerate(columns):
            last = position == len(columns) - 1
            style = None if position else "cyan"
            table.add_column(name, no_wrap=not last, overflow="fold", style=style)
        for row in cells:
            table.add_row(*map(Text, row))
        Console().print(table)


def print_memory(memory: Memory, done: str, as_json: bool) -> None:
    if as_json:
        print_json(memory)
    else:
        print(f"{done} {short(memory.id)} ({memory.kind}): {printable(memory.text)}")


@contextmanager
def progress(description: str) -> Iterator[Callable[[int, int], None]]:
    """Yield a function to call with how much is done, and of how much. A pipe sees nothing."""
    if not sys.stderr.isatty():
        yield lambda done, total: None
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(escape(description), total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
