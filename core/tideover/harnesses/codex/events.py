"""Codex's hook input and output."""

from __future__ import annotations

import os

from tideover.base.events import Event, Reply
from tideover.harnesses import common_events
from tideover.harnesses.codex.speech import spoken
from tideover.harnesses.envelope import wrap
from tideover.harnesses.fields import text
from tideover.harnesses.tools import Tools

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from tideover.harnesses.fields import Json

SILENCE = ""
LOADED_FILES = ("AGENTS.md", "AGENTS.override.md")
TOOLS = Tools(
    shells=("Bash", "shell", "shell_command", "exec_command"), readers=(), editors=("apply_patch",)
)

_CAP_BYTES = 10_000


def parse(payload: Json, environ: Mapping[str, str]) -> Event | None:
    cwd = text(payload, "cwd")
    if _is_housekeeping(cwd, environ):
        return None
    # At Stop the reply is already in the transcript.
    return common_events.parse(payload, common_events.MOMENTS, cwd, TOOLS, spoken)


def render(event: Event, reply: Reply) -> str:
    return wrap(common_events.route(event), reply.context, reply.notice)


def fits(text: str) -> bool:
    return len(text.encode("utf-8", "surrogatepass")) <= _CAP_BYTES


def folder(environ: Mapping[str, str]) -> str:
    """Return the folder in which Codex keeps its settings and sessions."""
    return environ.get("CODEX_HOME") or os.path.join(os.path.expanduser("~"), ".codex")


def _is_housekeeping(cwd: str, environ: Mapping[str, str]) -> bool:
    """Codex runs sessions of its own in its folder. The worktrees there are the person's."""
    own, here = (os.path.join(os.path.normpath(path), "") for path in (folder(environ), cwd))
    return here.startswith(own) and not here.startswith(os.path.join(own, "worktrees", ""))
