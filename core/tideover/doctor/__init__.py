"""Checking each link between a harness and the store, and mending what can be mended."""
