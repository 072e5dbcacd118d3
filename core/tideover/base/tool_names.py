"""The MCP server's tools. None is destructive, so the installer pre-approves each by name."""

TOOL_NAMES = ("remember", "search", "get", "update", "context", "sessions", "tasks")
