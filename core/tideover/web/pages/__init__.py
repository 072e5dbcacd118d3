"""One module to a page. A handler takes a `Page` and returns the response."""
