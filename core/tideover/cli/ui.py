"""`tideover ui`."""

import os
import secrets
import socket
import sys
import threading
import webbrowser
from importlib.util import find_spec
from typing import Annotated

import typer

import tideover
from tideover.base.errors import SetupError

_ADDRESS = "127.0.0.1"
_EXTRA = ("fastapi", "jinja2", "python_multipart", "uvicorn")


def ui(
    port: Annotated[
        int, typer.Option(min=0, max=65535, help="The port. By default, any that is free.")
    ] = 0,
    browser: Annotated[bool, typer.Option(help="Open the link in a browser.")] = True,
) -> None:
    """Serve the dashboard on this machine and print its link. Ctrl+C stops it.

    Example: tideover ui --port 8765 --no-browser
    """
    if missing := [name for name in _EXTRA if not find_spec(name)]:
        raise SetupError(
            f"The dashboard needs the `ui` extra, and {missing[0]} is not installed.",
            remedy="In Tideover's source folder, run `python install.py` again, which includes "
            'it, or `pip install ".[ui]"`.',
        )
    import uvicorn

    from tideover.web.local import create_app

    with tideover.open() as project:
        root = project.root
    token = secrets.token_urlsafe(24)
    # The access log would hold the token and what was searched for.
    config = uvicorn.Config(
        create_app(root, token), log_level="warning", access_log=False, proxy_headers=False
    )
    with _listen(port) as listener:
        link = f"http://{_ADDRESS}:{listener.getsockname()[1]}/?token={token}"
        print(link, flush=True)
        print("The dashboard is at this link. Ctrl+C stops it.", file=sys.stderr)
        if browser and _has_screen():
            threading.Thread(target=webbrowser.open, args=(link,), daemon=True).start()
        try:
            uvicorn.Server(config).run([listener])
        except KeyboardInterrupt:
            pass


def _listen(port: int) -> socket.socket:
    try:
        return socket.create_server((_ADDRESS, port))
    except OSError as error:
        raise SetupError(
            f"Port {port} cannot be used: {os.strerror(error.errno or 0)}.",
            remedy="Give another with --port, or leave it out to get a free one.",
        ) from None


def _has_screen() -> bool:
    """Without one, Python would start a text browser in this terminal."""
    desktop = ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")
    return sys.platform in ("darwin", "win32") or any(map(os.environ.get, desktop))
