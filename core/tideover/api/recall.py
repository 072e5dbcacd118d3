"""Searching, and the packages that an agent is given."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from tideover.api import checks
from tideover.api.workspace import Workspace
from tideover.base.errors import InvalidInputError
from tideover.base.memory import KINDS, Memory
from tideover.recall.package import Package
from tideover.store import memories

TURN_PREFIX = "turn-"
_MOST_HITS = 1000
_LARGEST_BUDGET = 100_000


class Hit(NamedTuple):
    """A memory, a turn of the journal (kind "turn") or a commit (kind "commit")."""

    id: str
    kind: str
    text: str
    at: float
    score: float
    #: What the score is made of.
    parts: Mapping[str, float]
    memory: Memory | None = None

    def as_dict(self) -> dict[str, Any]:
        own = {name: getattr(self, name) for name in ("id", "kind", "text", "at", "score")}
        return {**own, **(self.memory.as_dict() if self.memory else {})}


class Verdict(NamedTuple):
    memory: Memory
    included: bool
    why: str


class Recalled(NamedTuple):
    """A package as the agent would read it, and why each memory that was weighed is in or out."""

    text: str
    tokens: int
    budget: int
    verdicts: Sequence[Verdict]
    #: Give it to `changes` to learn what has happened since.
    cursor: int


class Said(NamedTuple):
    """A masked turn. `is_source` marks the one that was asked about."""

    id: str
    session: str
    role: str
    at: float
    text: str
    is_source: bool


class Recall:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def search(
        self,
        query: str,
        *,
        limit: int = 10,
        kind: str | None = None,
        topic: str | None = None,
        branch: str | None = None,
        since: float | None = None,
        until: float | None = None,
        include_stale: bool = False,
    ) -> list[Hit]:
        """Return the memories that match any text, by words and by meaning, best first."""
        from tideover.recall.search import search

        checks.one_of(kind, KINDS, "kind")
        checks.within(limit, 0, _MOST_HITS, "limit")
        view = self._workspace.view(self._workspace.actor)
        found = search(
            view,
            query,
            limit=limit,
            kinds=[kind] if kind else [],
            topic=topic or "",
            branch=branch or "",
            since=since or 0.0,
            until=until or 0.0,
            include_stale=include_stale,
            files=view.files_in_hand(),
        )
        return [
            Hit(m.id, m.kind, m.text, m.confirmed_at, hit.score, hit.parts, m)
            for hit in found
            for m in (hit.memory,)
        ]

    def search_history(
        self,
        query: str,
        *,
        limit: int = 10,
        branch: str | None = None,
        since: float | None = None,
        until: float | None = None,
    ) -> list[Hit]:
        """Search what was said, one turn to a hit."""
        from tideover.recall.journal_search import search_journal

        checks.within(limit, 0, _MOST_HITS, "limit")
        if not (store := self._workspace.reading()):
            return []
        found = search_journal(
            store, query, limit=limit, branch=branch or "", since=since or 0.0, until=until or 0.0
        )
        return [Hit(f"{TURN_PREFIX}{t.n}", "turn", t.text, t.at, t.score, t.parts) for t in found]

    def search_commits(
        self, query: str, *, limit: int = 10, since: float | None = None, until: float | None = None
    ) -> list[Hit]:
        """Search the git log, after indexing whatever is new in it."""
        from tideover.recall.commit_search import search_commits
        from tideover.store import commits

        checks.within(limit, 0, _MOST_HITS, "limit")
        workspace = self._workspace
        if not workspace.repository.git_dir:
            return []
        store = workspace.writable()
        commits.refresh(store, workspace.repository.root, workspace.mask)
        found = search_commits(store, query, limit=limit, since=since or 0.0, until=until or 0.0)
        return [Hit(c.id, "commit", c.text, c.at, c.score, c.parts) for c in found]

    def package(
        self, task: str | None = None, *, session: str | None = None, budget: int | None = None
    ) -> Recalled:
        """Return the start package, the package for a task, or a session's rescue package."""
        from tideover.lifecycle import packages

        workspace = self._workspace
        if task and session:
            raise InvalidInputError(
                "A package is for a task or for a session, not both.", remedy="Leave one out."
            )
        if session:
            from tideover.api.sessions import Sessions

            package = self._new(budget, workspace.settings.rescue_budget)
            packages.fill_rescue(
                package, workspace.view(Sessions(workspace).get(session).id), workspace.repository
            )
        else:
            package = self._new(budget, workspace.settings.start_budget)
            view = workspace.view(workspace.actor)
            if task:
                packages.fill_for_task(package, view, task)
            else:
                packages.fill_start(package, view, workspace.repository)
        return self._recalled(package)

    def for_prompt(self, prompt: str, *, budget: int | None = None) -> Recalled:
        """Return what this prompt would bring back in a context that holds nothing yet."""
        from tideover.recall.prompt import add_relevant

        package = self._new(budget, self._workspace.settings.prompt_budget)
        add_relevant(package, self._workspace.view(), prompt, said_since=0.0)
        return self._recalled(package)

    def changes(self, cursor: int, *, budget: int | None = None) -> Recalled:
        """Return what was settled or retired since a package's `cursor`, the oldest first.

        If the budget runs out, the cursor that comes back leads to the rest.
        """
        checks.within(cursor, 0, 2**62, "cursor")
        package = self._new(budget, self._workspace.settings.start_budget)
        view = self._workspace.view(self._workspace.actor)
        sql = (
            "SELECT max(seq), entity_id FROM changes WHERE seq > ? AND +entity = 'memory'"
            " AND action != 'confirm' GROUP BY entity_id ORDER BY 1 LIMIT ?"
        )
        rows = view.store.rows(sql, (cursor, _MOST_HITS)) if view.store else []
        for seq, memory_id in rows:
            memory = memories.get(view.store, memory_id) if view.store else None
            if memory and (view.shows(memory) or memory.status != "active"):
                heading = "New or changed" if memory.status == "active" else "No longer holds"
                if not package.add_memory(heading, memory, "changed") and package.ids:
                    break
            cursor = seq
        return self._recalled(package)._replace(cursor=cursor)

    def expand(self, id: str, *, turns: int = 2) -> list[Said]:
        """Return the dialogue around a memory or a hit in the history, `turns` to either side."""
        from tideover.api import sources
        from tideover.store import journal

        checks.within(turns, 0, 100, "number of turns")
        if not (place := sources.find(self._workspace, id)):
            return []
        store, session, n = place
        return [
            Said(f"{TURN_PREFIX}{m}", session, turn.role, turn.at, turn.text, m == n)
            for m, turn in journal.around(store, n, turns).items()
        ]

    def why(self, id: str) -> Sequence[str]:
        """Return the features for which a memory was kept, while its turn is in the journal."""
        from tideover.api import sources

        return sources.features(self._workspace, id)

    def why_text(self, text: str, *, by_agent: bool = False) -> list[dict[str, Any]]:
        """Say of each sentence of a text whether it would be kept, and why."""
        from tideover.extract.explain import explain

        verdicts = explain(self._workspace.mask(text), "assistant" if by_agent else "user")
        return [{**each._asdict(), "features": dict(each.features)} for each in verdicts]

    def _new(self, budget: int | None, default: int) -> Package:
        checks.within(budget, 0, _LARGEST_BUDGET, "budget")
        return Package(default if budget is None else budget)

    def _recalled(self, package: Package) -> Recalled:
        store, text = self._workspace.reading(), package.render()
        cursor = (store and store.value("SELECT max(seq) FROM changes")) or 0
        verdicts = [Verdict(*verdict) for verdict in package.verdicts.values()]
        return Recalled(text, package.tokens if text else 0, package.budget, verdicts, cursor)
