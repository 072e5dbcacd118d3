"""`tideover demo`: a made-up conversation, passed through the real hooks."""
