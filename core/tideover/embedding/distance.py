"""Comparing vectors in SQL, with sqlite-vec."""

from __future__ import annotations

import os
import sys

import apsw


def cosine(left: str, right: str) -> str:
    """Return SQL for the cosine of two columns or parameters."""
    return f"1 - vec_distance_cosine(vec_int8({left}), vec_int8({right}))"


def attach(db: apsw.Connection) -> bool:
    """Load sqlite-vec into a connection, if it is not there yet. Return whether it is usable.

    The library is found by path, because its Python wrapper imports NumPy.
    """
    try:
        db.execute("SELECT vec_version()").fetchall()
    except apsw.SQLError:
        return _load(db)
    return True


def _load(db: apsw.Connection) -> bool:
    for entry in sys.path:
        folder = os.path.join(entry, "sqlite_vec")
        if os.path.isabs(entry) and os.path.isdir(folder):
            try:
                db.config(apsw.SQLITE_DBCONFIG_ENABLE_LOAD_EXTENSION, 1)  # for C, not for SQL
                db.load_extension(os.path.join(folder, "vec0"))
            except (apsw.Error, AttributeError):
                return False
            return True
    return False
