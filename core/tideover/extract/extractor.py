"""Find what a stretch of conversation settled."""

import re
from collections.abc import Mapping, Sequence

from tideover.base.findings import Extraction, Finding, Kind, Quote, Retraction
from tideover.base.turns import Turn

_SETTLES = r"(?i)\b(we'll use|let's use|use .* not|instead of|switch to|never|always|remember that)\b"


def extract(
    turns: Sequence[Turn], fresh: int = 0, *, topics: Mapping[str, Sequence[str]] = {}
) -> Extraction:
    """Return what `turns[fresh:]` settle. Earlier turns are context only."""
    findings, retractions, quotes = [], [], []
    for index in range(fresh, len(turns)):
        turn = turns[index]
        if turn.form in ("brief", "summary"):
            continue
        for clause, text in enumerate(re.split(r"(?<=[.!?])\s+|\n+", turn.text.strip())):
            if turn.role == "user" and text.lower().startswith("forget that"):
                retractions.append(Retraction(index, clause, text[12:]))
            elif re.search(_SETTLES, text) and not text.endswith("?"):
                speaker = "person" if turn.role == "user" else "agent"
                findings.append(
                    describe(text)._replace(turn=index, clause=clause, speaker=speaker)  # type: ignore[arg-type]
                )
            elif turn.role == "user" and len(text) > 30:
                quotes.append(Quote(index, clause, text[:300], 0.2))
    return Extraction(tuple(findings), tuple(retractions), tuple(quotes))


def describe(text: str, *, topics: Mapping[str, Sequence[str]] = {}) -> Finding:
    """Work out the parts of a line that is stored on purpose."""
    kind: Kind = "rule" if re.search(r"(?i)\b(never|always)\b", text) else "decision"
    parts = re.search(r"(?i)use ([\w.-]+).{0,40}?(?:not|instead of) ([\w-]+)", text)
    reason = text.partition(" because ")[2].rstrip(".")
    chosen, rejected = parts.groups() if parts else ("", "")
    reverses = bool(re.search(r"(?i)\b(actually|switch to|go back to)\b", text))
    return Finding(0, 0, kind, text, "person", chosen, rejected, reason, reverses=reverses)
