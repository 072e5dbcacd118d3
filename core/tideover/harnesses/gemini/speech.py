"""Telling the person's words from what Gemini CLI puts around them."""

from __future__ import annotations

from tideover.harnesses.markup import without

#: The model's line that follows the summary in a compressed history.
ACKNOWLEDGEMENT = "Got it. Thanks for the additional context!"

ADDED = ("hook_context", "session_context", "loaded_context")
_FILES_HEADING = "--- Content from referenced files ---"
_NOT_SPEECH = (
    "System: ",
    "Here is the user's editor context",
    "Here is a summary of changes in the user's editor context",
    "This is the Gemini CLI. We are setting up the context",
    "I ran the following shell command:",
)


def spoken(message: str) -> str:
    """Return what the person typed, without the files that an `@path` pulled in."""
    message = without(message, ADDED).partition(_FILES_HEADING)[0].strip()
    return "" if message.startswith(_NOT_SPEECH) else message
