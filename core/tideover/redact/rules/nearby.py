"""Words that look like passwords, anywhere near talk of passwords or of logging in."""

from __future__ import annotations

import re
from collections.abc import Iterator

from tideover.redact import shapes, words
from tideover.redact.likeness import LIKELY, UNLIKELY, likeness
from tideover.redact.rule import Pattern, Rule, Span, before, fold

_LOGIN_STEMS = (
    *("log in", "login", "logon", "logged", "logging in", "log into", "sign", "auth", "user"),
    *("admin", "root", "connect", "wifi", "wi-fi", "ssid", "account", "ssh", "sudo", "unlock"),
    *(
        "crypt",
        "protect",
        "hmac",
        "cipher",
        "token",
        "key",
        "sql",
        "vpn",
        "ftp",
        "smtp",
        "ldap",
        "usuario",
        "benutzer",
        "логин",
        "账号",
    ),
)
_PASSWORD = Pattern(
    r"pa*s{1,3}o?w|p/w|protected (?:with|by)|(?<![a-z])(?<!we )(?<!to )(?<!tests )pass(?:phrase|code|e)?(?![a-z])|_pass\b|"
    r"pwd?\b|psw|psk|mdp|secret\b|\bcred(?:s|entials?)\b|clave|"
    + "|".join(sorted(words.PASSWORD_ABROAD))
)
#: What comes after one of these is a user, a host, a place or a thing with a name.
_INTRODUCES_NAME = words.vocabulary(
    """for user username usuario usuário benutzer benutzername utilisateur login account as on in at
    of into via by host hostname server database db dbname schema table column branch file folder
    bucket repo project version using see named called name id ssid u h d under inside the a an
    para de del für von pour du для от логин пользователь 账号 用户名 role profile namespace alias
    image model package tag cluster commit"""
)
_OFFERS = words.PASSWORD | words.vocabulary("try type enter is was s and")
_ARGUMENT = Pattern(
    r"""(?:["'], ?b?["']|, ?["'](?=\0)|(?:with|and|/) [`"'*]{0,2}|\w[:/]|-p | >|\(b["']|(?:auth|p)[=:]? ?["']?)\0?$"""
)
_IN_WORD = r"[\w!@#$%^&*?.+~-]"
_AT_HOST = Pattern(r".@(?:[\w-]+\.[\w.-]+|localhost)$")
#: What password rules make people write. It needs no cue.
_CLASSIC = Pattern(r"[A-Z][A-Za-z\d]{3,20}(?:\d\d[!#$*@]+|[@$&!]\d{3,4}!?)")
_BEFORE, _AFTER = 100, 60


def _read_word(match: re.Match[str], text: str) -> Iterator[Span]:
    start, word = match.start(), match[0].rstrip(".")
    if len(word) > 80 or match[0].endswith("...") or not any(map(str.isalpha, word)):
        return
    if word.startswith("**"):
        start, word = start + 2, word[2:].removesuffix("**")
    lead = fold(before(text, start, _BEFORE))
    at_host = lead.endswith(":") and bool(_AT_HOST().search(word))
    if at_host:  # user:password@host
        word = word.rpartition("@")[0]
    end = start + len(word)
    rest = fold(text[end : end + _AFTER]).partition("\n")[0].partition(". ")[0]
    lead = lead.rpartition("\n\n")[2] if not lead.rstrip().endswith(":") else lead
    told = _PASSWORD().search(lead) or _PASSWORD().search(rest)
    cued = told or at_host or any(stem in lead or stem in rest for stem in _LOGIN_STEMS)
    if not (cued or _CLASSIC().fullmatch(word)):
        return
    level = likeness(word)
    if level == UNLIKELY or rest.startswith(("(", "=", "/", ":", "…")):
        return
    last = lead.split()[-1] if lead[-1:].strip() else ""
    if "://" in last or (last.endswith("/") and (last.count("/") > 1 or "." in last)):
        return
    if level == LIKELY:
        if last.endswith("/") and ("@" in word or "#" in word):
            return  # user/password@service, or owner/repository#issue
        previous = "".join(c if c.isalnum() else " " for c in lead[-30:]).split()[-1:]
        paired = lead.endswith((":", "/", "/ ", "', '", '", "')) and not lead.endswith(('":', "u:"))
        if not paired and previous and previous[0] in _INTRODUCES_NAME and not _is_value_of(lead):
            return
        if rest.lstrip("`\"'").startswith((" / ", " with pass", " and pass")):
            return  # the user of a pair
        versioned = word[:-1].isalpha() and word[-1].isdigit() and likeness(word[:-1]) == UNLIKELY
        if versioned and lead[-2:-1].isalpha() and lead[-1] == " " and _OFFERS.isdisjoint(previous):
            return  # a product and its version
        if not told and not at_host and not _ARGUMENT().search(lead[-12:] + "\0"):
            return
        if not told and (
            shapes.is_random(word)
            or word.count("-") > 1 + lead.endswith((">", "-p ", "'", '"'))
            or word.count("_") > 2
        ):
            return
    yield start, end, "password"


def _is_value_of(lead: str) -> bool:
    """Say whether the lead is like "password for the database: ", whose last word misleads."""
    line = lead.rpartition("\n")[2].rpartition(",")[2].rstrip(" `\"'*")
    return line.endswith((":", "=")) and bool(_PASSWORD().search(line)) and " for " in line


RULES = (
    Rule(
        "password-like word near a cue",
        rf"(?a)(?<!{_IN_WORD})(?={_IN_WORD}{{6}})"
        rf"(?:[a-zA-Z_.*+~?-]*+[\d!@#$%^&]{_IN_WORD}*+|letmein|iloveyou|swordfish)",
        _read_word,
        cased=True,
        examples=(
            "It's asking for a password. Try «marigold‹d2›».",
            "Enter «Tiger#‹d4›» at the password prompt.",
            'mysqli_connect("localhost", "root", "«Birch‹d3›»")',
            "Sign in as `qa` with `«Falcon.‹d3›»`",
        ),
        near_misses=(
            "The password prompt is broken on iOS17 and Ubuntu22.04.",
            "Reset the password for marigold42.",
            "Log in to web-01 and install react@18.",
        ),
    ),
)
