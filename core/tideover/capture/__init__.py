"""From a transcript to the store: read, mask, extract, settle."""
