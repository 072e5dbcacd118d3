"""What counts as a secret or as personal data. `table.RULES` lists every rule."""
