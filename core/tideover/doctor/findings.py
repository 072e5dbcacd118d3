"""One line of the doctor's answer."""

import time
from typing import Literal, NamedTuple

from tideover.base.problems import Problem

FIX = "Run `tideover doctor --fix`."


class Finding(NamedTuple):
    area: str
    #: A "problem" keeps memories from being saved or recalled. With a "warning" they still are.
    status: Literal["ok", "warning", "problem"]
    message: str
    remedy: str = ""


def problems(area: str, found: list[Problem], otherwise: str = "") -> list[Finding]:
    findings = [
        Finding(area, "problem" if p.serious else "warning", p.cause, p.remedy) for p in found
    ]
    return findings or ([Finding(area, "ok", otherwise)] if otherwise else [])


def ago(moment: float) -> str:
    seconds = time.time() - moment
    for unit, length in (("d", 86400), ("h", 3600), ("min", 60)):
        if seconds >= length:
            return f"{seconds // length:.0f} {unit} ago"
    return "just now"
