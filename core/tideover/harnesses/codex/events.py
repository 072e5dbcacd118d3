"""Codex's hook input and output."""

from __future__ import annotations

import os

from tideover.base import events
from tideover.base.events import Event, Reply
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

_MOMENTS = {
    "SessionStart": events.START,
    "UserPromptSubmit": events.PROMPT,
    "PostToolUse": events.TOOL,
    "Stop": events.STOP,
    "PreCompact": events.BEFORE_COMPACTION,
    "SubagentStart": events.SUBAGENT,
    "SessionEnd": events.END,
}
# Context at any other event fails the hook.
_ROUTES = {
    events.START: "SessionStart",
    events.AFTER_COMPACTION: "SessionStart",
    events.PROMPT: "UserPromptSubmit",
    events.TOOL: "PostToolUse",
    events.SUBAGENT: "SubagentStart",
}
_CAP_BYTES = 10_000


def parse(payload: Json, environ: Mapping[str, str]) -> Event | None:
    name, session = text(payload, "hook_event_name"), text(payload, "session_id")
    cwd = text(payload, "cwd")
    if name not in _MOMENTS or not session or not cwd or _is_housekeeping(cwd, environ):
        return None
    source = text(payload, "source") if name == "SessionStart" else ""
    event = Event(
        events.AFTER_COMPACTION if source == "compact" else _MOMENTS[name],
        session=session,
        cwd=cwd,
        transcript=text(payload, "transcript_path"),
        agent=text(payload, "agent_id"),
        resumed=source in ("resume", "fork"),
        cleared=source == "clear",
    )
    # A subagent's prompt is the parent model's. At Stop the reply is already in the transcript.
    if event.moment == events.PROMPT and not event.agent:
        event.prompt = spoken(text(payload, "prompt"))
    elif event.moment == events.TOOL:
        TOOLS.describe(event, text(payload, "tool_name"), payload.get("tool_input"))
    return event


def render(event: Event, reply: Reply) -> str:
    return wrap(_ROUTES.get(event.moment, ""), reply.context, reply.notice)


def fits(text: str) -> bool:
    return len(text.encode("utf-8", "surrogatepass")) <= _CAP_BYTES


def folder(environ: Mapping[str, str]) -> str:
    """Return the folder in which Codex keeps its settings and sessions."""
    return environ.get("CODEX_HOME") or os.path.join(os.path.expanduser("~"), ".codex")


def _is_housekeeping(cwd: str, environ: Mapping[str, str]) -> bool:
    """Codex runs sessions of its own in its folder. The worktrees there are the person's."""
    own, here = (os.path.join(os.path.normpath(path), "") for path in (folder(environ), cwd))
    return here.startswith(own) and not here.startswith(os.path.join(own, "worktrees", ""))
