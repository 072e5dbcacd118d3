"""The team server. Its processes hold nothing that is not in the database."""
