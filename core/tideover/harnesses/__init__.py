"""One adapter for each harness. An adapter only translates; `lifecycle` decides."""
