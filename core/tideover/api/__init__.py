"""What `tideover.open` returns. The command line, the MCP server and the pages call only this."""
