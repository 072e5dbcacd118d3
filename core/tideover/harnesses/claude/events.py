"""Claude Code's hook input and output."""

from __future__ import annotations

from tideover.base import events
from tideover.base.events import Event, Reply
from tideover.harnesses.claude.speech import spoken
from tideover.harnesses.envelope import utf16_length, wrap
from tideover.harnesses.fields import text
from tideover.harnesses.tools import Tools

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from tideover.harnesses.fields import Json

# Not "{}": whatever PreCompact prints becomes an instruction to the summariser.
SILENCE = ""
LOADED_FILES = ("CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md", ".claude/rules/")
TOOLS = Tools(
    shells=("Bash", "PowerShell"),
    readers=("Read",),
    editors=("Edit", "MultiEdit", "Write", "NotebookEdit"),
)

_MOMENTS = {
    "SessionStart": events.START,
    "UserPromptSubmit": events.PROMPT,
    "PostToolUse": events.TOOL,
    "PostToolUseFailure": events.TOOL,
    "Stop": events.STOP,
    "PreCompact": events.BEFORE_COMPACTION,
    "SubagentStart": events.SUBAGENT,
    "SessionEnd": events.END,
}
# Context at Stop would make the agent go on working.
_TAKE_CONTEXT = (events.START, events.AFTER_COMPACTION, events.PROMPT, events.TOOL, events.SUBAGENT)
# Cursor, Copilot CLI and VS Code run the hooks in Claude Code's settings too. The environment
# cannot tell, since Claude Code inherits it when started in their terminals.
_FOREIGN_FIELDS = ("cursor_version", "conversation_id", "timestamp", "sessionId")
_CAP = 10_000


class _Event(Event):
    name = ""


def parse(payload: Json, environ: Mapping[str, str]) -> Event | None:
    name, session = text(payload, "hook_event_name"), text(payload, "session_id")
    cwd = text(payload, "cwd") or environ.get("CLAUDE_PROJECT_DIR", "")
    if name not in _MOMENTS or not session or not cwd:
        return None
    if any(field in payload for field in _FOREIGN_FIELDS):
        return None
    source = text(payload, "source") if name == "SessionStart" else ""
    event = _Event(
        events.AFTER_COMPACTION if source == "compact" else _MOMENTS[name],
        session=session,
        cwd=cwd,
        transcript=text(payload, "transcript_path"),
        agent=text(payload, "agent_id"),
        resumed=source in ("resume", "fork"),
        cleared=source == "clear",
    )
    event.name = name
    if event.moment == events.PROMPT and not event.agent:
        event.prompt = spoken(text(payload, "prompt"))
    elif event.moment == events.STOP:
        event.reply = text(payload, "last_assistant_message")
    elif event.moment == events.TOOL:
        TOOLS.describe(event, text(payload, "tool_name"), payload.get("tool_input"))
    return event


def render(event: Event, reply: Reply) -> str:
    if event.moment == events.BEFORE_COMPACTION:
        return reply.context
    routed = isinstance(event, _Event) and event.moment in _TAKE_CONTEXT
    return wrap(getattr(event, "name", "") if routed else "", reply.context, reply.notice)


def fits(text: str) -> bool:
    return utf16_length(text) <= _CAP
