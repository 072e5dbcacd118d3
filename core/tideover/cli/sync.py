"""`tideover sync`."""

import tideover
from tideover.base.errors import SetupError
from tideover.cli import team, vault
from tideover.cli.options import AsJson
from tideover.cli.output import print_json


def sync(as_json: AsJson = False) -> None:
    """Exchange changes now with the vault and the server, whichever are set up.

    Example: tideover sync
    """
    failure = None
    with tideover.open() as project:
        # The vault goes first and last, so that each of the two gets what the other brought.
        notes = project.vault.sync() if project.vault.folder else None
        try:
            server = project.team.sync() if project.team.status() else None
        except SetupError as error:
            server, failure = None, error
        if notes and server and server.received:
            again = project.vault.sync()
            notes = again._replace(
                taken_in=notes.taken_in + again.taken_in, written=notes.written + again.written
            )
    if as_json and not failure:
        print_json({"vault": notes, "server": server})
        return
    if notes and not as_json:
        vault.report(notes)
    if failure:
        raise SetupError(f"{failure} Your changes stay queued.", remedy=failure.remedy)
    if server:
        team.report(server)
    elif not notes:
        print("Nothing to sync with. `tideover vault init` or `tideover link` sets that up.")
