"""Where Tideover keeps what does not belong to a repository."""

import os


def home(*parts: str) -> str:
    """Return a path under `TIDEOVER_HOME`, which defaults to `~/.tideover`."""
    folder = os.environ.get("TIDEOVER_HOME") or os.path.join("~", ".tideover")
    return os.path.join(os.path.abspath(os.path.expanduser(folder)), *parts)
