"""Labelled conversations, their scorer, and folds that keep each repository's owner together.

An item has either `keys`, the words that the scorer looks for, or `places`, each with the `at` of a
message and `words` from each sentence that states it there. Only keys can be scored.
"""

import json
import re
import runpy
from collections import Counter
from pathlib import Path
from types import SimpleNamespace
from typing import NamedTuple

from tideover.base.turns import Turn


class Conversation(NamedTuple):
    id: str
    #: The folder that it came from, and the account that owns its repository.
    source: str
    owner: str
    turns: list[Turn]
    items: list[dict]
    has_keys: bool = True
    #: Made up by a model, to show ways of saying things that the real ones have too few of.
    written: bool = False
    #: The messages that give an order for the moment.
    passing: tuple[int, ...] = ()

    @property
    def labels(self):
        return {"id": self.id, "items": self.items}


def load(folders):
    """Read `conversations.jsonl` and `labels.jsonl` from each folder."""
    found = {}
    for folder in map(Path, folders):
        labels = {entry["id"]: entry for entry in _lines(folder / "labels.jsonl")}
        has_keys = all("keys" in item for each in labels.values() for item in each["items"])
        repositories = _repositories(folder / "SOURCES.md")
        for entry in _lines(folder / "conversations.jsonl"):
            if label := labels.get(entry["id"]):
                repository = entry.get("repository") or repositories[entry["id"]]
                name = f"{folder.name}-{entry['id']}"
                found[name] = Conversation(
                    id=name,
                    source=folder.name,
                    owner=repository.partition("/")[0].lower(),
                    turns=[Turn(each["role"], each["text"]) for each in entry["messages"]],
                    items=label["items"],
                    has_keys=has_keys,
                    written=entry.get("written", False),
                    passing=tuple(label.get("passing", ())),
                )
    return list(found.values())


def load_grades(folders):
    """Map each graded line to whether it makes sense alone, is clean, and is worth keeping."""
    paths = [path for folder in folders if (path := Path(folder, "grades.jsonl")).exists()]
    return {
        entry["text"]: (entry["alone"], entry["clean"], entry["useful"])
        for path in paths
        for entry in _lines(path)
    }


def stated(conversation, text, scorer):
    """The numbers of the items that a text states."""
    lowered = text.lower()
    return [
        n
        for n, item in enumerate(conversation.items)
        if (
            # The scorer is slow, and most texts lack the first key already.
            any(word.lower() in lowered for word in item["keys"][0])
            and scorer.states(text, item["keys"])
            if conversation.has_keys
            else any(all(words in text for words in place["words"]) for place in item["places"])
        )
    ]


def any_must(conversation, numbers):
    return any(conversation.items[n]["need"] == "must" for n in numbers)


def load_scorer(folder):
    """The `score.py` that comes with the labels."""
    return SimpleNamespace(**runpy.run_path(str(Path(folder) / "score.py")))


def folds(conversations, count):
    """Map each owner to a fold, so that the folds hold about as many labelled items each."""
    sizes = Counter()
    for conversation in conversations:
        sizes[conversation.owner] += len(conversation.items) + 1
    loads, fold_of = [0] * count, {}
    for owner, size in sorted(sizes.items(), key=lambda entry: (-entry[1], entry[0])):
        fold_of[owner] = loads.index(min(loads))
        loads[fold_of[owner]] += size
    return fold_of


def _lines(path):
    with path.open(encoding="utf-8") as file:
        return [json.loads(line) for line in file if line.strip()]


def _repositories(path):
    text = path.read_text(encoding="utf-8") if path.exists() else ""
    return dict(re.findall(r"^\| (\S+) \| (\S+/\S+) \|", text, re.MULTILINE))
