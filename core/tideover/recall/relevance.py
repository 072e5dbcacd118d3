"""The few memories that bear on a prompt. Usually there are none."""

from __future__ import annotations

from tideover.recall import hits
from tideover.recall.hits import Hit
from tideover.recall.view import View
from tideover.store import memories, terms, words
from tideover.store.corpora import MEMORIES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence


def relevant(view: View, prompt: str, files: Sequence[str] = ()) -> list[Hit]:
    asked = terms.parse(prompt[:2000], 24)
    matches = []
    for store in view.stores:
        scores = words.shortlist(store, MEMORIES, asked, 8)
        floor = 1.5 * words.rarity(1, words.size(store, MEMORIES))
        for n, memory in memories.by_number(store, list(scores)).items():
            if scores[n] >= floor and view.shows(memory):
                matches.append((memory, {"words": scores[n] / floor}))
    return hits.ranked(matches, view, files)[:3]
