"""Memories that belong to a branch, and what becomes of them when it is merged or deleted."""
