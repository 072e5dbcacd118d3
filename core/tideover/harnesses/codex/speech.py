"""Telling the person's words from what Codex and its editors put around them."""

from __future__ import annotations

from tideover.harnesses.markup import without

_ADDED = (
    "environment_context",
    "user_instructions",
    "hook_prompt",
    "subagent_notification",
    "turn_aborted",
    "user_shell_command",
    "user_action",
    "skill",
    "system_instruction",
    "system-instruction",
)
_REQUEST_HEADING = "## My request for Codex:"


def spoken(message: str) -> str:
    """Return what the person typed."""
    message = without(message, _ADDED)
    if message.startswith("# AGENTS.md instructions"):
        return ""
    if message.startswith("#") and _REQUEST_HEADING in message:  # open tabs and the selection
        return message.rpartition(_REQUEST_HEADING)[2].strip()
    return message
