"""OpenCode 1 and 2."""
