"""The steps behind `settle`."""
