"""Choosing what to hand back, and fitting it into a budget. Nothing here writes."""
