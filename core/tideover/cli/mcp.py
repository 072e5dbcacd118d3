"""`tideover mcp`."""

from typing import Annotated

import typer


def mcp(
    path: Annotated[
        str, typer.Option(metavar="DIR", help="The project, if the client starts this elsewhere.")
    ] = "",
) -> None:
    """Serve the memory to an MCP client on standard input and output. `install` registers it.

    Example: tideover mcp --path .
    """
    from tideover.mcp.server import Server

    Server(path).serve()
