"""Every rule, and the cheap check that says whether a text is worth loading Presidio for."""

from tideover.redact.rule import Rule, fold, whole

RULES = (
    Rule(
        "token",
        r"\b(?:gh[pousr]_|sk-|xox[bp]-|AKIA)[\w-]{16,}",
        whole("token"),
        cased=True,
        examples=(),
        near_misses=(),
    ),
    Rule(
        "password",
        r"(?:password|secret|api_key|token)(?:=| is )([^\s*]{6,})",
        whole("password"),
        examples=(),
        near_misses=(),
    ),
    Rule(
        "email",
        r"(?<![\w.+-])[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63}){1,5}",
        whole("email"),
        cues=["@"],
        examples=(),
        near_misses=(),
    ),
)


def may_hold_something(text: str) -> bool:
    """Say whether any rule has a candidate. Only the rules that the text cues are compiled."""
    folded = fold(text)
    return any(any(rule.find(text, folded)) for rule in RULES if rule.is_cued(folded))
