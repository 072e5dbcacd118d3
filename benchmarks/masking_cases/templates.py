"""Turns templates into texts. «…» marks a secret, and ‹…› is replaced by something made up."""

from __future__ import annotations

import base64
import random
import re
import string
import uuid
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

ALPHABETS = {
    "a": string.ascii_letters + string.digits,
    "b": string.ascii_letters + string.digits + "+/",
    "w": string.ascii_letters + string.digits + "-_",
    "s": string.ascii_letters + string.digits + "!@#$%^&*",
    "l": string.ascii_lowercase + string.digits,
    "c": string.ascii_lowercase,
    "u": string.ascii_uppercase + string.digits,
    "h": "0123456789abcdef",
    "H": "0123456789ABCDEF",
    "d": string.digits,
}
NOUNS = """dragon monkey sunshine falcon pepperoni tiger maple harbor biscuit walrus copper violet
    thunder pickle galaxy mango phoenix liverpool snoopy cactus trombone penguin marble autumn
    chelsea voyager pumpkin saturn badger lantern otter quartz meadow anchor velvet ginger"""
COMMON = "hunter2 letmein qwerty123 admin123 P@ssw0rd trustno1 iloveyou Passw0rd! s3cr3t abc12345"


class Case(NamedTuple):
    template: str
    text: str
    secrets: tuple[str, ...]
    #: The text with every secret replaced by a NUL.
    rest: str


def _human(rng: random.Random) -> str:
    word, other = rng.sample(NOUNS.split(), 2)
    return rng.choice(
        [
            f"{word}{rng.randint(1, 999)}",
            f"{word.title()}{rng.randint(1970, 2030)}{rng.choice('!#$*?')}",
            f"{word.title()}{rng.choice('@#_.-&')}{rng.randint(10, 9999)}",
            f"{word.title()}{other.title()}{rng.randint(1, 99)}",
            word.title().translate(str.maketrans("aeio", "4310")) + rng.choice(["!", "&3", "#1"]),
            f"{word}{rng.choice('-._')}{other}{rng.choice('-._')}{rng.randint(1, 99)}",
            rng.choice(COMMON.split()),
        ]
    )


def _characters(rng: random.Random, alphabet: str, length: int) -> str:
    return "".join(rng.choices(ALPHABETS[alphabet], k=length))


def _key(rng: random.Random) -> str:
    return _characters(rng, rng.choice("aawhhlu"), rng.choice([20, 24, 32, 40, 64]))


MAKERS: dict[str, Callable[[random.Random], str]] = {
    "word": lambda rng: rng.choice(NOUNS.split()),
    "phrase": lambda rng: " ".join(rng.sample(NOUNS.split(), 4)),
    "dashed": lambda rng: "-".join(rng.sample(NOUNS.split(), rng.randint(3, 4))),
    "seed": lambda rng: " ".join(rng.sample(NOUNS.split(), 12)),
    "human": _human,
    "pw": lambda rng: (
        _human(rng)
        if rng.random() < 0.7
        else _characters(rng, rng.choice("as"), rng.randint(10, 20))
    ),
    "key": _key,
    "uuid": lambda rng: str(uuid.UUID(int=rng.getrandbits(128), version=4)),
    "basic": lambda rng: base64.b64encode(f"admin:{_human(rng)}".encode()).decode(),
    "encoded": lambda rng: base64.b64encode(_human(rng).encode()).decode(),
    "jwt": lambda rng: ".".join(
        start + _characters(rng, "w", size) for start, size in (("eyJ", 33), ("eyJ", 80), ("", 43))
    ),
    # Kept apart from the rest of a key's first line, which scanners would report.
    "PRIVATE": lambda _: "PRIVATE",
}


def fill(template: str, rng: random.Random) -> Case:
    def make(match: re.Match[str]) -> str:
        name = match[1]
        return MAKERS[name](rng) if name in MAKERS else _characters(rng, name[0], int(name[1:]))

    marked = re.sub(r"‹(\w+)›", make, template)
    secret = re.compile(r"«(.*?)»", re.DOTALL)
    return Case(
        template, secret.sub(r"\1", marked), tuple(secret.findall(marked)), secret.sub("\0", marked)
    )


def is_caught(case: Case, masked: str) -> bool:
    """Say whether every secret went whole: no four of its characters in a row are left."""
    left = re.sub(r"\[redacted:[a-z-]+\]", "\0", masked)
    pieces = {
        secret[at : at + 4] for secret in case.secrets for at in range(max(len(secret) - 3, 1))
    }
    return all(left.count(piece) <= case.rest.count(piece) for piece in pieces)


def is_exact(case: Case, masked: str) -> bool:
    """Say whether the secrets went, and nothing else did."""
    return re.sub(r"\[redacted:[a-z-]+\]", "\0", masked) == case.rest


def rounds() -> dict[str, list[str]]:
    """Return each file's templates. It has one to a line, with ⏎ for a line end."""
    return {
        path.stem: [line.replace("⏎", "\n") for line in path.read_text("utf-8").splitlines()]
        for path in sorted(Path(__file__).parent.glob("round*.txt"))
    }
