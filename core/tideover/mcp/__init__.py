"""The MCP server: the API as seven tools, with schemas small enough to keep in every context."""
