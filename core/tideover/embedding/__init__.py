"""The embedding model and the token vocabulary: fetching them, and using them offline."""
