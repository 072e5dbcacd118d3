"""The values that `tideover task` takes."""

import re
from typing import Annotated

import typer

from tideover.cli.options import PRIORITIES

_SECONDS = {"": 1, "s": 1, "m": 60, "h": 3600}


def _priority(text: str) -> int:
    levels = PRIORITIES | {str(number): number for number in PRIORITIES.values()}
    if (level := levels.get(str(text).lower())) is None:
        raise typer.BadParameter(f"Use one of {', '.join(PRIORITIES)}, or -2 to 2.")
    return level


def _duration(text: str) -> int:
    if not (match := re.fullmatch(r"([0-9]{1,9})([smh]?)", str(text).strip().lower())):
        raise typer.BadParameter("Give a time such as 90s, 30m or 2h.")
    return int(match[1]) * _SECONDS[match[2]]


def _ids(name: str, help: str) -> typer.models.OptionInfo:
    option: typer.models.OptionInfo = typer.Option(name, metavar="ID", help=f"{help} Repeatable.")
    return option


TaskId = Annotated[str, typer.Argument(metavar="ID", help="A task's id, or its beginning.")]
Priority = Annotated[
    int | None, typer.Option(parser=_priority, metavar="LEVEL", help=f"{', '.join(PRIORITIES)}.")
]
Lease = Annotated[
    int, typer.Option(parser=_duration, metavar="TIME", help="Seconds, or such as 30m or 2h.")
]
Note = Annotated[str, typer.Option(help="A note to leave on the task.", show_default=False)]
After = Annotated[list[str] | None, _ids("--after", "A task that must be closed first.")]
NotAfter = Annotated[list[str] | None, _ids("--not-after", "A task to wait for no longer.")]
Memories = Annotated[list[str] | None, _ids("--memory", "A memory that bears on it.")]
NotMemories = Annotated[list[str] | None, _ids("--not-memory", "A memory to unlink.")]
