"""Secrets that follow their name with no sign between: XML, calls, flags and directives."""

from __future__ import annotations

import re
from collections.abc import Iterator

from tideover.redact import names, shapes, values, words
from tideover.redact.rule import Pattern, Rule, Span, before, line_before
from tideover.redact.rules.settings import NAME, judged
from tideover.redact.values import Value

_BEFORE_FIELD = r'(?=</key>|[,:]?\s{1,40}\{?\s{0,40}"?(?:\w{0,9}value|default|type|desc|sens))'
# From the end of a name to the field that holds its value.
_VALUE_FIELD = Pattern(
    r"""(?i)</key>\s{0,40}<string>|[\\"']{0,2}(?:,|:? ?\{|:)?\s{1,40}"""
    r"(?:(?:sensitive|type|description)\b[^\n]{0,60}\s{1,40}){0,2}"
    r"""[\\"']{0,2}(?:\w{0,9}value|default)[\\"']{0,2}[ ]{0,9}[:=][ ]*"""
)
_DIRECTIVES = words.vocabulary(
    "env arg set setx setenv export requirepass masterauth bindpw rootpw -x -gx"
)


def _read_pair(match: re.Match[str], text: str) -> Iterator[Span]:
    start, name = names.name_around(text, *match.span(1))
    role = names.classify(name)
    if not role:
        return
    lead, at = line_before(text, start, 80), match.end()
    if field := _VALUE_FIELD().match(text, match.end(1), at + 250):
        yield from judged(text, values.read_value(text, field.end()), role)
    elif match[2] == ">":
        if "<" in lead and not lead.endswith("/"):
            inner = text[at : at + values.JUDGED].partition("</")
            if inner[1]:
                body = inner[0].strip().removeprefix("<![CDATA[").removesuffix("]]>")
                at += inner[0].index(body)
                if "\n" not in body:
                    yield from judged(text, Value(at, at + len(body), body, '"'), role)
    elif match[2] == "(":
        if name.lower().rpartition(".")[2].startswith(("set", "with", "pass", "api", "tok", "sec")):
            yield from judged(text, values.read_value(text, at), role)
    elif "," in match[2]:
        value = values.read_value(text, at)
        called = lead.rstrip(" \"'#").endswith("(")
        if value and (shapes.is_chosen(value.text) or (called and name.isupper())):
            yield from judged(text, value, role)


def _read_spaced(match: re.Match[str], text: str) -> Iterator[Span]:
    start, name = names.name_around(text, *match.span(1))
    is_word = name.isalpha() and name[1:].islower()
    netrc = name == "password" and "login" in before(text, start, 80).split()[-2:-1]
    if (is_word and not netrc and name not in _DIRECTIVES) or name.endswith("."):
        return
    role = names.classify(name)
    value = values.read_value(text, match.end()) if role else None
    if not role or not value or value.text.startswith("-"):
        return
    if "=" in value.text[:-2] and not shapes.is_random(value.text):
        return  # the next setting
    lead = line_before(text, start, 80)
    previous = (lead.lower().split() or [""])[-1]
    flag = name.startswith("-")
    directive = is_word or (previous in _DIRECTIVES and name.isupper())
    in_command = flag and previous not in words.GRAMMAR and not lead.endswith("`")
    password = role.kind == "password"
    telling = shapes.is_chosen(value.text) and (flag or password or shapes.is_random(value.text))
    if directive or telling or (in_command and (password or value.quote)):
        yield from judged(text, value, role)


RULES = (
    Rule(
        "name and value apart",
        rf"""({NAME})["']?(>|\((?=["'])|(?<=["']), ?(?=b?["'])|{_BEFORE_FIELD})""",
        _read_pair,
        cues=names.STEMS,
        anchored=True,
        examples=(
            "<password>«Orchid‹d3›»</password>",
            '<add key="ApiKey" value="«‹h32›»" />',
            '- name: DB_PASSWORD\n  value: "«moonlight»"',
            "define('DB_PASSWORD', '«‹a14›»');",
            'source.setPassword("«tulip‹d2›»");',
        ),
        near_misses=(
            "<password>${env.PASSWORD}</password>",
            "- name: DB_PASSWORD\n  valueFrom:\n    secretKeyRef:",
            'fields = ("password", "email")',
            "Run it with <password> replaced.",
        ),
    ),
    Rule(
        "flag or directive",
        rf"({NAME})[ \t]{{1,40}}+(?=\S)",
        _read_spaced,
        cues=names.STEMS,
        anchored=True,
        examples=(
            "deploy --password «swordfish» --force",
            "aws configure set aws_secret_access_key «‹b40›»",
            "machine git.acme.dev login ci password «marigold»",
            "ENV API_TOKEN «‹a20›»",
            "requirepass «foxglove»",
        ),
        near_misses=(
            "docker login --password-stdin registry.acme.dev",
            "The --password flag is deprecated.",
            "gh auth login --with-token < token.txt",
            "DB_PASSWORD comes from the vault.",
        ),
    ),
)
