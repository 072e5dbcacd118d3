"""The task queue, and the sessions that are at work."""
