"""Searching the journal, one turn to a hit."""

from typing import NamedTuple

from tideover.recall import matching
from tideover.store import bm25
from tideover.store.connection import Store
from tideover.store.corpora import TURNS


class TurnHit(NamedTuple):
    #: The journal's number for the turn.
    n: int
    session: str
    role: str
    at: float
    text: str
    score: float
    parts: dict[str, float]


def search_journal(
    store: Store,
    query: str,
    *,
    limit: int = 10,
    session: str = "",
    branch: str = "",
    since: float = 0.0,
    until: float = 0.0,
) -> list[TurnHit]:
    only, limit = matching.Filter(), max(limit, 0)
    only.add("r.session = ?", session)
    only.add("r.session IN (SELECT id FROM sessions WHERE branch = ?)", branch)
    only.add("r.at >= ?", since)
    only.add("r.at < ?", until)
    parts = matching.match(store, TURNS, matching.Query(query), only, limit + 30)
    scores = {n: sum(each.values()) for n, each in parts.items()}
    sql = "SELECT n, session, role, at, text FROM turns WHERE n = ? AND text NOTNULL"
    return [
        TurnHit._make([*row, scores[n], parts[n]])
        for n in bm25.best(scores, limit)
        for row in store.rows(sql, (n,))
    ]
