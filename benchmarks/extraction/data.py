"""Labelled conversations, their scorer, and folds that keep each repository's owner together."""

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

    @property
    def labels(self):
        return {"id": self.id, "items": self.items}


def load(folders):
    """Read `conversations.jsonl` and `labels.jsonl` from each folder."""
    found = {}
    for folder in map(Path, folders):
        items = {entry["id"]: entry["items"] for entry in _lines(folder / "labels.jsonl")}
        repositories = _repositories(folder / "SOURCES.md")
        for entry in _lines(folder / "conversations.jsonl"):
            if entry["id"] in items:
                repository = entry.get("repository") or repositories[entry["id"]]
                turns = [Turn(message["role"], message["text"]) for message in entry["messages"]]
                owner = repository.partition("/")[0].lower()
                name = f"{folder.name}-{entry['id']}"
                found[name] = Conversation(name, folder.name, owner, turns, items[entry["id"]])
    return list(found.values())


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
