"""Passwords that are told in a sentence."""

from __future__ import annotations

import re
from collections.abc import Iterator

from tideover.redact import shapes, values, words
from tideover.redact.likeness import is_common, likeness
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
_STATING = _LINKS - vocabulary("a on na para por as use try to : = - – — -> → =>")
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
    r"(?i)(\S{3,100}) (?:(?:as|is|was) (?:the|my|our|its|your)(?: [\w'-]{1,20}){0,2}|as|como|als|comme) $"
)
_PAIR = Pattern(r"[`\"'*]{0,2}([\w.@+\\-]{2,60}+)[`\"'*]{0,2}(?: ?/ ?|:(?!//)| and | y | und )")
_IN_CODE = Pattern(r"[}\]>(\[@]|,\w|\)[).;]|[.:=][^\s*]|\\?[\"'][,):\]]")
_REACH = 14
_CARRIES_ON = vocabulary("has had should will would must got set changed reset i we you do da")
_NEW_CLAUSE = vocabulary("and which but so if when because not never")
_CHANGES = ("set", "chang", "updated", "rotated", "cambi", "geändert", "менял", "смени")
_ENGLISH = ("password", "passphrase", "passcode", "pw", "pwd", "pass", "secret")
#: Common words that are common passwords too.
_DEFAULTS = vocabulary("postgres guest master docker oracle mysql redis ubuntu demo spring")


class Telling:
    """A sentence that may tell a secret: its noun, and the words before and after it."""

    def __init__(self, noun: str, lead: str, sure: bool) -> None:
        self.noun = noun
        self.lead = lead
        #: The noun means a password and nothing else.
        self.sure = sure
        self.between: list[str] = []


def _read_sentence(match: re.Match[str], text: str) -> Iterator[Span]:
    noun, at = match[0], match.end()
    lead = line_before(text, match.start(), 160)
    if noun.isascii():
        joined = lead[-1:].isascii() and lead[-1:].isalnum() and not noun.startswith("passwor")
        if joined or lead.endswith(("/", ".", "$", "<", "{")) or _IN_CODE().match(text, at):
            return
        for closing in ("**", "`", "'s", "’s", "'", '"'):
            at += len(closing) if text.startswith(closing, at) else 0
    if noun == "code" and _CODES.isdisjoint(lead.lower().split()[-1:]):
        return
    sure = noun in _SURE or noun.endswith("phrase")
    if noun in ("pass", "clave"):
        sure = noun == "clave" or text.startswith((" is ", " for "), at)
    told = Telling(noun, lead.lower(), sure)
    kind = "password" if sure or noun in ("pin", "pass", "code") else "secret"
    contracted = at > match.end() and text[at - 1] == "s"
    for value, link in _following(text, at, "is" if contracted else ""):
        if sure and not value.quote and (link in _STATING or link == ":"):
            phrase = values.read_words(text, value.start)
            if phrase and _is_subject(told.between):
                yield phrase.start, phrase.end, kind
                return
        if _is_told(text, value, link, told):
            yield *values.full_span(text, value), "token" if noun == "token" else kind
            if link != "from":
                return
        told.between.append(value.text.lower())
    if sure and (earlier := _AS_THE().search(lead[-100:])):
        first = values.read_value(text, match.start() - len(earlier[0]))
        if first and values.is_password(first):
            plain = first.text.isalpha() and first.text.islower() and not is_common(first.text)
            offered = plain and lead[: -len(earlier[0])].lower().endswith(
                ("use ", "using ", "try ")
            )
            if offered or first.quote in ("'", '"') or shapes.is_chosen(first.text):
                yield first.start, first.end, kind


def _following(text: str, at: int, link: str) -> Iterator[tuple[Value, str]]:
    """Yield the rest of the sentence word by word, each with the word before it."""
    for _ in range(_REACH):
        step = _STEP().match(text, at, at + 100)
        assert step
        if mark := step[0].strip(" \t\xa0,("):
            if any(stop in mark for stop in "。！？"):
                return
            cjk_link = mark.endswith(tuple("是为為成はをに는은：")) or mark in _LINKS
            link = (
                ":"
                if mark[0] in ":：=" or cjk_link
                else link
                if mark.isalpha() and link in _LINKS
                else "·"
            )
        at = step.end()
        value = values.read_value(text, at)
        if not value:
            if mark and "\n" not in step[0] or text[at : at + 1] == " ":
                continue
            return
        yield value, link
        if value.text.lower() not in _FILLERS:
            link = "is" if value.text.endswith("'s") and not value.quote else value.text.lower()
        at = value.end + (len(value.quote) if value.quote else 0)
        if text.startswith((".", ";"), at) or link.endswith(("?", "!")):
            if not text.startswith(
                ("it's ", "it is ", "It's ", "It is "), at + 1 + (text[at : at + 1] != " ")
            ):
                return
            at += 1
        at += text.startswith(")", at)


def _is_subject(between: list[str]) -> bool:
    """Say whether the sentence is still about the password, and not its field or its policy."""
    if not between:
        return True
    return (between[0] in _ASIDES or between[0] in _LINKS or between[0] in _CARRIES_ON) and (
        _NEW_CLAUSE.isdisjoint(between)
    )


def _is_told(text: str, value: Value, link: str, told: Telling) -> bool:
    word, adjacent = value.text, not told.between
    if not _is_subject(told.between):
        return False
    if word.replace("-", "").isdigit():
        return word[4:8:3] != "--" and _is_told_number(text, value, link, told)
    if not values.is_password(value):
        return False
    if told.noun == "pin" or ("=" in word[:-2] and not shapes.is_random(word)):
        return False
    changed = any(verb in told.lead[-40:] + " ".join(told.between) for verb in _CHANGES)
    stated = link in _STATING or (link in ("to", "from", "auf", "на", "a") and changed)
    if shapes.is_chosen(word):
        if "@" in word and "." in word.rpartition("@")[2][1:-1] and word[-1].isalpha():
            return False
        if told.sure and stated:
            return True
        if (
            told.noun == "pass"
            or (told.noun in _ENGLISH and link in _ASIDES)
            or not (adjacent or link in _LINKS)
        ):
            return False
        return bool(likeness(word)) or ((told.sure or stated) and shapes.is_random(word, 8))
    if not told.sure and not (told.noun == "secret" and (value.quote or word.count("-") > 1)):
        return False
    parts = shapes.split_words(word)
    if value.quote in ("", "`", "**") and len(parts) > 1 and all(map(is_common, parts)):
        return False  # an identifier
    if value.quote:
        return stated or link == ":" or (adjacent and (value.quote != "`" or not is_common(word)))
    if len(word) < 4 or not word.isascii() or word.endswith("'s"):
        return False
    ends = _ends_clause(text, value)
    if all(map(is_common, parts)):
        return stated and ends and (word.lower() in _DEFAULTS or len(told.between) == 0)
    if (
        len(parts) > 2
        and (adjacent or link in _LINKS)
        and 2 * sum(map(is_common, parts)) < len(parts)
    ):
        return True
    if stated and "'s " in before(text, value.start, 3) and told.between:
        return ends and len(parts) > 2  # "for the vault's owner" is a possessive
    if stated:
        return ends or (told.noun in _ENGLISH and (word.islower() or len(parts) > 1))
    logs_in = any(cue in told.lead for cue in ("user", "log", "sign", "with "))
    return ends and ((link == ":" and not told.noun.isascii()) or (adjacent and logs_in))


def _is_told_number(text: str, value: Value, link: str, told: Telling) -> bool:
    if not (told.sure or told.noun in ("pin", "code")) or not 4 <= len(value.text) <= 20:
        return False
    if told.noun == "pin" and link == "to" and not told.lead.endswith(("the ", "my ", "sim ")):
        return False  # pin it to 2024
    adjacent = not told.between and (len(value.text) > 5 or not told.sure)
    return (link in _LINKS or adjacent) and _ends_clause(text, value)


def _ends_clause(text: str, value: Value) -> bool:
    after = text[value.end : value.end + 20]
    return bool(value.quote or after.lstrip()[:1] > "\u2fff" or _ENDS_CLAUSE().match(after))


def _read_login(match: re.Match[str], text: str) -> Iterator[Span]:
    if before(text, match.start(), 1).isalpha():
        return
    for value, link in _following(text, match.end(), ""):
        pair = _PAIR().match(text, value.start, value.start + 80)
        if not pair or (pair[1].lower() in words.ORDINARY and pair[1] not in ("user", "test")):
            continue
        password = values.read_value(text, pair.end())
        if not password or not values.is_password(password):
            continue
        if password.text.isdigit() and (len(password.text) < 6 or "." in pair[1]):
            continue
        well_known = (
            pair[1] in ("admin", "root") and link in (*_LINKS, "with") and " and " not in pair[0]
        )
        stated = link in _LINKS or link in ("with", "using")
        plain = (
            password.text.isalpha() and " / " in pair[0] and not is_common(password.text.lower())
        )
        if (
            likeness(password.text)
            or (well_known and password.text.isalnum())
            or (stated and plain)
        ):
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
        cues=[
            "cred",
            "zugangsdaten",
            "login",
            "log in",
            "logged in",
            "sign in",
            "account",
            "auth",
            "pass",
        ],
        examples=("Log in with admin / «Birch‹d3›».", "creds are deploy:«tulip-‹d4›!»"),
        near_misses=("Log in at localhost:3000 with OAuth2/OIDC.", "The login and signup pages."),
    ),
)
