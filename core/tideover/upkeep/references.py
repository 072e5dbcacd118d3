"""The files, symbols, scripts and libraries that a memory names."""

import re
from typing import NamedTuple

from tideover.base.memory import Memory
from tideover.extract.relate.claims import claim
from tideover.extract.relate.vocabulary import vocabulary

_WORD = re.compile(r"(?<![\w/-])([A-Za-z_]\w{3,})(?![\w/-]|\.[a-z]{1,4}\b(?!\())(\(|`)?")
_CODE_LIKE = re.compile(r"[A-Za-z]_[A-Za-z]|[a-z][A-Z]")
_SCRIPT = re.compile(
    r"\b(?:(?:npm|pnpm|yarn|bun) run|npm(?= test\b)|pnpm|yarn|make|just) ([\w:.-]*\w)"
)
_UNMAKING = re.compile(
    r"(?i)\b(?:remov|delet|drop|renam|mov|replac|migrat|split)(?:e|es|ed|ing|s|ped|ping)?\b"
    r"|\b(?:no longer|is gone|was gone|get rid|doesn't exist|does not exist|deprecated)\b"
)


class References(NamedTuple):
    paths: list[str]
    symbols: list[str]
    scripts: list[str]
    #: The spellings of each library that it chooses, and of each that it turns down.
    chosen: list[list[str]]
    rejected: list[list[str]]


def of(memory: Memory) -> References:
    """Leave out what the memory itself does away with: its absence bears the memory out."""
    terms = claim(memory.text).terms
    kept = " ".join(term.text for term in terms if term.chosen and not term.refused)
    losers = " ".join(term.text for term in terms if term.chosen and term.refused)
    unmakes = _UNMAKING.search(memory.text)

    def relied_on(name: str) -> bool:
        if name not in memory.text or name in kept:
            return True
        return not unmakes and name not in losers and name not in memory.rejected

    paths = [path for path in map(_fixed_part, memory.files) if path and relied_on(path)]
    symbols = [
        name
        for name, mark in _WORD.findall(memory.text)
        if (mark == "(" or _CODE_LIKE.search(name)) and relied_on(name)
        if name.lower() not in vocabulary().options
    ]
    scripts = [
        found[1]
        for found in _SCRIPT.finditer(memory.text)
        if " run " in found[0]
        or "`" in memory.text[: found.start()][-1:]
        or "run" in memory.text.lower()
        if relied_on(found[1])
    ]
    libraries: tuple[list[list[str]], list[list[str]]] = ([], [])
    if memory.kind != "fact" and memory.kind != "followup":
        for term in terms:
            if term.part != "value" and (term.chosen or term.part == "option"):
                spellings = (
                    vocabulary().spellings.get(term.key, []) if term.part == "option" else []
                )
                libraries[term.refused].append([term.text, *spellings])
        for side, named in zip(libraries, (memory.chosen, memory.rejected), strict=True):
            side += [[name.strip("`")] for name in named.split(", ") if name and " " not in name]
    return References(paths, symbols, scripts, *libraries)


def _fixed_part(pattern: str) -> str:
    """Return a path from the root, or the folder that a glob pattern lies in."""
    if pattern.startswith(("/", "~", "..")) or ":" in pattern or "\0" in pattern:
        return ""
    fixed, star, _ = pattern.removeprefix("./").partition("*")
    return fixed.rpartition("/")[0] if star else fixed.rstrip("/")
