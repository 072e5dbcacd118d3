"""The list of memories, and one memory's page."""

from collections.abc import Sequence
from typing import Any

from fastapi import Response

from tideover.api.dashboard.project import Dashboard
from tideover.base.errors import NotFoundError
from tideover.base.memory import Memory
from tideover.web.page import Page

PAGE_ROWS = 50
#: Search ranks first and some filters apply after it, so it is asked for more.
_HITS_TO_FILTER = 500
_REVISIONS = 50


def listing(page: Page) -> Response:
    catalogue, query = page.project.catalogue, page.given("q")
    asked = {name: page.given(name) for name in ("kind", "topic", "tag", "scope", "pinned")}
    asked["status"] = page.given("status") or "active"
    only: dict[str, Any] = {name: value or None for name, value in asked.items()}
    only["pinned"] = bool(only["pinned"])
    only["status"] = None if only["status"] == "any" else only["status"]
    if query:
        found, cursor = _search(page.project, query, only), ""
    else:
        found, cursor = catalogue.page(**only, cursor=page.given("cursor"), limit=PAGE_ROWS)
    return page.show(
        "memories.html",
        memories=found,
        cursor=cursor,
        is_later_page=bool(page.given("cursor")),
        is_cut=bool(query) and len(found) == PAGE_ROWS,
        is_new=not found and not catalogue.page(status=None, limit=1).memories,
        query=query,
        asked=asked,
        topics=list(dict.fromkeys([*catalogue.topics(), *filter(None, [asked["topic"]])])),
        editing=page.given("edit"),
    )


def _search(project: Dashboard, query: str, only: dict[str, Any]) -> Sequence[Memory]:
    def passes(memory: Memory) -> bool:
        return (
            only["status"] in (None, memory.status)
            and only["scope"] in (None, memory.scope)
            and only["tag"] in (None, *memory.tags)
            and (memory.pinned or not only["pinned"])
        )

    narrowed = only["scope"] or only["tag"] or only["pinned"] or only["status"] != "active"
    hits = project.recall.search(
        _completed(project, query),
        limit=_HITS_TO_FILTER if narrowed else PAGE_ROWS,
        kind=only["kind"],
        topic=only["topic"],
        include_stale=only["status"] != "active",
    )
    return [hit.memory for hit in hits if hit.memory and passes(hit.memory)][:PAGE_ROWS]


def _completed(project: Dashboard, query: str) -> str:
    """Search matches whole words, and the last one may be half typed."""
    *before, last = query.split()
    words = project.catalogue.completions(last)
    return " ".join([*before, *words]) if words and last.lower() not in words else query


def detail(page: Page) -> Response:
    project, is_local = page.project, page.visit.local
    memory = project.memories.get(page.id)
    like = page.given("like")
    hits = project.recall.search(_completed(project, like), limit=6) if like else []
    return page.show(
        "memory.html",
        memory=memory,
        chain=project.memories.chain(memory.id),
        opponent=next(iter(existing(project, [memory.conflict])), None),
        dialogue=project.recall.expand(memory.id) if is_local else (),
        recalls=project.usage.recalls(memory.id) if is_local else (),
        history=project.memories.history(memory.id)[::-1][:_REVISIONS],
        like=like,
        candidates=[hit.memory for hit in hits if hit.id != memory.id],
        editing=bool(page.given("edit")),
        superseding=bool(page.given("supersede")),
    )


def existing(project: Dashboard, ids: Sequence[str]) -> list[Memory]:
    """Return the memories that something points to, less those that are forgotten or elsewhere."""
    found = []
    for each in filter(None, ids):
        try:
            found.append(project.memories.get(each))
        except NotFoundError:
            continue
    return found
