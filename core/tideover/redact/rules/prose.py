"""Passwords that are told in a sentence."""

from __future__ import annotations

import re
from collections.abc import Iterator

from tideover.redact import shapes, values, words
from tideover.redact.rule import Pattern, Rule, Span, before, line_before
from tideover.redact.values import Value
from tideover.redact.words import vocabulary

_NOUNS = (
    *("pass", "pw", "psw", "psk", "pin", "mnemonic", "seed phrase", "recovery phrase", "clave"),
    *("secret", "token", "api key", "wifi key", "license key", "mdp", "code"),
    *sorted(word for word in words.PASSWORD_ABROAD if "pass" not in word),
)
_SURE = words.PASSWORD - {"pass", "pin", "passwords", "passkey", "clave", "sandi", "سر"}
_CODES = vocabulary("access recovery backup door unlock otp verification security pin 2fa mfa")
#: Words that lead from the noun to the value.
_LINKS = vocabulary(
    """is was are be to as 's it's its now still just currently actually literally remains becomes
    equals : = - – — -> → => use try es era será a por ist lautet war auf heißt est c'est sera é
    foi para è är er on je jest to na là adalah это будет теперь на - है 是 为 為 は 는 은"""
)
_FILLERS = vocabulary("now still just currently actually literally simply probably ahora jetzt")
#: After these comes a user, a host or a place, and not the password.
_ASIDES = vocabulary(
    """for user username account on in at of from via host server database db port line commit
    branch file version using by see login para de del für von pour du для от usuario benutzer"""
)
_ENDS_CLAUSE = Pattern(
    r"[.,;!?)]*[ \t\r]*(?:\n|$)|[.,;!)] | (?:and|but|so|if|for|on|now|btw|until|y|und|et|e|[-—(])(?!\w)"
)
_STEP = Pattern(r"[ \t\xa0,(]*+(?:[:：=](?:\s{0,9}```\w*)?\s{0,9}+|[^\x00-\u052f€“‘„「『]{1,30}+)?")
_AS_THE = Pattern(
    r"(?i)(\S{3,100}) (?:as|is|was|for|como|als|comme|ist|es)(?: [\w'-]{1,20}){0,4} $"
)
_PAIR = Pattern(r"[`\"'*]{0,2}([\w.@+\\-]{2,60}+)[`\"'*]{0,2}(?: ?/ ?|:(?!//)| and | y | und )")
_IN_CODE = Pattern(r"[}\]>(\[]|[.:=][^\s*]|\\?[\"'][,):\]]")
_REACH = 12


def _read_sentence(match: re.Match[str], text: str) -> Iterator[Span]:
    noun, previous = match[0], before(text, match.start(), 1)
    if noun.isascii() and previous.isascii() and (previous.isalnum() or previous in ("/", ".", "$", "<", "{")):
        if noun not in ("passwort", "password") or previous in "/.$<{":
            return
    lead = line_before(text, match.start(), 160)
    at = match.end()
    if noun == "code" and (lead.lower().split() or [""])[-1] not in _CODES:
        return
    if noun.isascii() and _IN_CODE().match(text, at):
        return
    for closing in ("**", "`", "'s", "’s", "'", '"'):
        if noun.isascii() and text.startswith(closing, at):
            at += len(closing)
    sure = noun in _SURE or noun.endswith("phrase") or noun.startswith(tuple(words.PASSWORD_ABROAD - {"sandi", "سر"}))
    sure |= noun in ("pass", "clave") and text.startswith((" is ", " es "), at)
    for value, link, distance in _following(text, at, "'s" if text[at - 1] == "s" and at > match.end() else ""):
        if link in _LINKS and sure and not value.quote and link not in ("to", "as", "use", "try"):
            if phrase := values.read_words(text, value.start):
                yield phrase.start, phrase.end, "password"
                return
        if _is_told(text, value, noun, link, distance, lead, sure=sure):
            kind = "password" if sure or noun in ("pin", "pass", "code", "clave") else "secret"
            yield *values.full_span(text, value), "token" if noun == "token" else kind
            if link != "from":
                return
    if sure and (told := _AS_THE().search(lead)):
        first = values.read_value(text, match.start() - len(lead) + told.start())
        if first and values.is_password(first) and (shapes.is_chosen(first.text) or first.quote in ("'", '"')):
            if " for " not in told[0] or told[0].lower().endswith(" for the "):
                yield first.start, first.end, "password"


def _following(text: str, at: int, link: str) -> Iterator[tuple[Value, str, int]]:
    """Yield the rest of the sentence word by word, each with the word before it."""
    for distance in range(_REACH):
        step = _STEP().match(text, at, at + 100)
        assert step
        if mark := step[0].strip(" \t\xa0,("):
            if any(stop in mark for stop in "。！？"):
                return
            cjk_link = mark.endswith(tuple("是为為成はをに는은：")) or mark in _LINKS
            link = ":" if mark[0] in ":：=" or cjk_link else link if mark.isalpha() and link in _LINKS else "·"
        at = step.end()
        value = values.read_value(text, at)
        if not value:
            if mark and "\n" not in step[0] or text[at : at + 1] == " ":
                continue
            return
        yield value, link, distance
        if value.text.lower() not in _FILLERS:
            link = value.text.lower()
        at = value.end + (len(value.quote) if value.quote else 0)
        if text.startswith((".", ";"), at) or link.endswith(("?", "!")):
            if not text.startswith(("it's ", "it is ", "It's ", "It is "), at + 1 + (text[at : at + 1] != " ")):
                return
            at += 1
        at += text.startswith(")", at)


def _is_told(
    text: str, value: Value, noun: str, link: str, distance: int, lead: str, *, sure: bool
) -> bool:
    word = value.text
    linked = link in _LINKS
    if word.isdigit():
        ends = value.quote or not text[value.end + 1 : value.end + 2].isascii() or _ENDS_CLAUSE().match(text, value.end, value.end + 20)
        if not (sure or noun in ("pin", "code")) or not 4 <= len(word) <= 20:
            return False
        verb = noun == "pin" and link == "to" and not lead.lower().endswith(("the ", "my ", "sim "))
        return bool(ends) and not verb and ((linked and distance < 7) or (distance == 0 and len(word) > 5) or (distance == 0 and noun == "pin"))
    if noun == "pin" or "=" in word[:-2] and not shapes.is_random(word):
        return False
    if shapes.is_chosen(word):
        if "@" in word and "." in word.rpartition("@")[2][1:-1] or not values.is_password(value):
            return False
        loud = any(c in "!@#$%^&*" for c in word) and (shapes.has_digit(word) or linked)
        if not sure:
            near = (linked and distance < 6 and noun != "pass") or distance == 0
            return near and (loud or (noun != "pass" and link in ("is", "was", ":", "to", "es", "ist") and len(word) >= 8) or (noun == "pass" and "user" in lead.lower()))
        if link == "from" and text.startswith(" to ", value.end + len(value.quote)):
            return True
        return linked or distance == 0 or (link not in _ASIDES and (loud or _is_mixed(word)))
    if not (sure or noun == "secret") or not values.is_password(value):
        return False
    changed = any(verb in lead.lower()[-40:] + before(text, value.start, 30) for verb in ("set ", "chang", "updated "))
    stated = linked and link not in ("a", "on", "na", "para", "por", "as", "use", "try", "-", "–", "—", ":", "=", "->", "→", "=>") and (link != "to" or changed)
    if value.quote in ("", "`", "**") and (len(shapes.split_words(word)) > 1 and word.isidentifier() and not word[0].isupper()):
        return False
    if value.quote:
        return (stated and distance < 7) or (distance == 0 and (value.quote != "`" or lead.endswith(("with ", "the "))))
    if noun == "secret" and word.count("-") < 2:
        return False
    ends = _ENDS_CLAUSE().match(text, value.end, value.end + 20) or text[value.end : value.end + 1] > "\u2fff"
    direct = distance <= 1 or _only_asides(text, value)
    adjacent = distance == 0 and lead.endswith(("with ", "and ", ", ")) and any(w in lead for w in ("user", "log", "sign"))
    cjk = link == ":" and not noun.isascii() and distance == 0
    return bool(ends) and len(word) >= 4 and word.isascii() and ((stated and direct) or adjacent or cjk)


def _is_mixed(word: str) -> bool:
    """Say whether this is like Summer2024, as opposed to a name such as web-01 or user_2."""
    return len(word) >= 8 and word.isalnum() and shapes.has_digit(word) and not shapes.is_hex(word)


def _only_asides(text: str, value: Value) -> bool:
    """Say whether the noun is still the subject: "the password for the staging box is"."""
    clause = before(text, value.start, 100).lower()
    tail = max((clause.rpartition(noun)[2] for noun in _SURE if noun in clause), key=lambda t: -len(t), default="").split()
    return bool(tail) and (tail[0] in _ASIDES or tail[0] in _LINKS or tail[0] in ("has", "should", "will", "do", "da")) and len(tail) < 8 and not {"and", "that", "which", "but", "so", "if"} & set(tail)


def _read_login(match: re.Match[str], text: str) -> Iterator[Span]:
    if before(text, match.start(), 1).isalpha():
        return
    for value, link, _ in _following(text, match.end(), ""):
        pair = _PAIR().match(text, value.start, value.start + 80)
        if not pair or (pair[1].lower() in words.ORDINARY and pair[1] not in ("user", "test")):
            continue
        password = values.read_value(text, pair.end())
        if not password or not values.is_password(password):
            continue
        if password.text.isdigit() and (len(password.text) < 6 or "." in pair[1]):
            continue
        well_known = pair[1] in ("admin", "root") and link in (*_LINKS, "with") and " and " not in pair[0]
        chosen = shapes.is_chosen(password.text) and "/" not in password.text and not ("@" in password.text and "." in password.text)
        if chosen or (well_known and password.text.isalnum()):
            yield password.start, password.end, "password"
            return


RULES = (
    Rule(
        "password in a sentence",
        r"(?:pass(?:word|wort|wd|phrase|code|ord|e)?|pwd?|"
        + "|".join(noun for noun in _NOUNS if noun not in ("pass", "pw"))
        + r")(?![a-z\d_/-])",
        _read_sentence,
        cues=_NOUNS,
        examples=(
            "The password is «marigold».",
            "the password for the staging box is «Tiger!‹d4›», don't commit it",
            "I changed the admin password from «winter‹d2›» to «spring‹d2›».",
            "Use «Birch‹d3›» as the password.",
            'my passphrase is "«purple monkey dishwasher»"',
            "The passphrase is «lantern otter maple quartz».",
            "The PIN is «‹d6›».",
            "La contraseña es «girasol‹d2›».",
            "Das Passwort für die Datenbank lautet «Sommer‹d4›!»",
            "Пароль от сервера «berezka‹d2›»",
            "パスワードは«sakura‹d3›»です",
        ),
        near_misses=(
            "The password is hashed with argon2id.",
            "The password is wrong, so login fails.",
            "The password is in 1Password.",
            "The password must be 12-64 characters, and is stored as SHA-256.",
            "The password is `DB_PASSWORD` in the environment.",
            "Reset the password for user42.",
            "All 12 tests pass on python3.12.",
            "密码使用 bcrypt 加密",
        ),
    ),
    Rule(
        "user and password together",
        r"(?:cred(?:ential)?s|credenciales|zugangsdaten|log ?in|logged in|sign in|account|auth|password|user/pass)(?=[ :])",
        _read_login,
        cues=["cred", "zugangsdaten", "login", "log in", "logged in", "sign in", "account", "auth", "pass"],
        examples=("Log in with admin / «Birch‹d3›».", "creds are deploy:«tulip-‹d4›!»"),
        near_misses=("Log in at localhost:3000 with OAuth2/OIDC.", "The login and signup pages."),
    ),
)
