"""The steps that lead from each layout of the database to the next."""
