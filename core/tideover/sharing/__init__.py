"""Memories on their way in and out: rules files, the Markdown vault and team sync."""
