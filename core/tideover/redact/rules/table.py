"""Every rule, and what they find together."""

from tideover.redact.cues import CueFinder
from tideover.redact.rule import Span, fold
from tideover.redact.rules import (
    commands,
    entropy,
    nearby,
    pairs,
    personal,
    prose,
    settings,
    tables,
    tokens,
    web,
)

RULES = (
    *tokens.RULES,
    *settings.RULES,
    *pairs.RULES,
    *web.RULES,
    *commands.RULES,
    *prose.RULES,
    *nearby.RULES,
    *tables.RULES,
    *entropy.RULES,
    *personal.RULES,
)
_CUES = CueFinder(cue for rule in RULES for cue in rule.cues)


def candidates(text: str) -> set[Span]:
    """Only the rules that the text cues are compiled and run."""
    folded = fold(text)
    held = _CUES.held_by(folded)
    cued = (rule for rule in RULES if not rule.cues or not held.isdisjoint(rule.cues))
    return {span for rule in cued for span in rule.find(text, folded, held)}
