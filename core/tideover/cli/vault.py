"""`tideover vault`."""

import sys
from typing import Annotated

import typer

import tideover
from tideover.api.vault import VaultStatus
from tideover.cli.options import AsJson, ShareAll
from tideover.cli.output import print_json, printable

vault = typer.Typer(help="Keep memories as Markdown notes, both ways.", no_args_is_help=True)


@vault.command()
def init(
    folder: Annotated[
        str | None, typer.Argument(metavar="[DIR]", help="Any folder. Default: .tideover")
    ] = None,
    share_all: ShareAll = None,
    as_json: AsJson = False,
) -> None:
    """Set up a vault, or join the one that this clone holds.

    Example: tideover vault init ~/Obsidian/Projects/billing
    """
    with tideover.open() as project:
        report(project.vault.init(folder, share_all=share_all), as_json)


@vault.command()
def sync(
    restore: Annotated[
        bool, typer.Option("--restore", help="Also write the notes that this checkout lacks.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Sync now, and show how the vault stands and which notes cannot be used.

    Example: tideover vault sync
    """
    with tideover.open() as project:
        report(project.vault.sync(restore=restore), as_json)


@vault.command()
def off() -> None:
    """Stop syncing. The notes and the memories both stay.

    Example: tideover vault off
    """
    with tideover.open() as project:
        project.vault.off()
    print("The vault is off. `tideover vault init` switches it on again.")


def report(status: VaultStatus, as_json: bool = False) -> None:
    if as_json:
        print_json(status)
        return
    if status.present:
        print(
            f"Vault: {status.folder}\nNotes: {status.notes}. Taken in: {status.taken_in}. "
            f"Written: {status.written}."
        )
    else:
        print(f"The vault in {status.folder} is not there now. It is synced when it is back.")
    if status.waiting:
        print(f"Waiting for approval in `tideover review`: {status.waiting}.")
    if status.missing:
        print(f"Not in this checkout: {status.missing}. `vault sync --restore` writes them.")
    for problem in status.problems:
        print(f"{printable(problem.cause)}\n  {problem.remedy}", file=sys.stderr)
