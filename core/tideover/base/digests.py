"""Short, stable names for longer values."""

from __future__ import annotations

from _blake2 import blake2b  # `hashlib` would load OpenSSL in every hook


def digest(*parts: str, key: bytes = b"") -> str:
    """Return 20 hexadecimal digits that depend on every part and on their order."""
    data = "\0".join(parts).encode("utf-8", "surrogatepass")
    return blake2b(data, digest_size=10, key=key).hexdigest()
