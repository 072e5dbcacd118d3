"""`tideover plan` and `tideover branches`."""

import sys
from typing import Annotated

import typer

import tideover
from tideover.base.memory import Memory
from tideover.cli.options import AsJson
from tideover.cli.output import print_json, print_table, printable, short

_DONE = {
    "merged": "was merged, so this is now the repository's",
    "moved": "lives on as another branch, and this went with it",
    "kept": "was deleted unmerged, and this lesson is now the repository's",
    "archived": "was deleted unmerged, so this is archived",
    "flagged": "is gone, and this is flagged for review",
    "cleared": "is back, so this is no longer flagged",
}


def plan(
    text: Annotated[str | None, typer.Argument(help="The new plan.")] = None,
    as_json: AsJson = False,
) -> None:
    """Show or set the plan of the branch that is checked out.

    Example: tideover plan "Add the table, move the readers, then drop the old column."
    """
    with tideover.open() as project:
        found = project.branches.plan() if text is None else project.branches.set_plan(text)
    if as_json:
        print_json(found)
    elif found:
        print(printable(f"{short(found.id)}: {found.text}"))
    else:
        print('This branch has no plan. Give it one with `tideover plan "…"`.', file=sys.stderr)


def branches(as_json: AsJson = False) -> None:
    """Catch up with merged, renamed and deleted branches, then list each branch's own memories.

    Example: tideover branches
    """
    with tideover.open() as project:
        outcomes = project.branches.tend()
        found = project.branches.list()
    for action, branch, memory in outcomes:
        line = f"{branch} {_DONE[action]}: {short(memory.id)} {memory.text}"
        print(printable(line), file=sys.stderr)
    if as_json:
        return print_json(found)
    rows = (
        (branch.name, short(m.id), "plan" if m is branch.plan else m.kind, _with_doubt(m))
        for branch in found
        for m in filter(None, (branch.plan, *branch.memories))
    )
    empty = "No branch has a plan or memories of its own."
    return print_table(("branch", "id", "kind", "text"), rows, empty=empty)


def _with_doubt(memory: Memory) -> str:
    return f"{memory.text} [doubtful: {memory.doubt}]" if memory.doubt else memory.text
