"""What only the dashboard needs. None of it is public, so it can change with the pages."""
