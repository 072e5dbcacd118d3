"""Keeping memories true as the code and its branches change."""
