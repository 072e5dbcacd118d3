"""One SQLite file for each repository. Callers mask text before it gets here."""
