"""The pages for people, behind a sign-in."""
