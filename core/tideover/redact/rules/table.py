"""Every rule, and the cheap check that says whether a text is worth loading Presidio for."""

from tideover.redact.rule import fold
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


def may_hold_something(text: str) -> bool:
    """Say whether any rule has a candidate. Only the rules that the text cues are compiled."""
    folded = fold(text)
    return any(any(rule.find(text, folded)) for rule in RULES if rule.is_cued(folded))
