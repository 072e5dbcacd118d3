"""Secrets that are given to a name: .env, JSON, YAML, TOML, XML, code, flags and query strings."""

from __future__ import annotations

import re
from collections.abc import Iterator

from tideover.redact import names, shapes, values, words
from tideover.redact.names import Role
from tideover.redact.rule import Pattern, Rule, Span, before, line_after, line_before
from tideover.redact.values import Value

_NAME = r"[\w.-]{1,48}+"
# What may close a name: a quote, a bracket, or Markdown's emphasis.
_CLOSE = r"""[\\"'`*\[\]]{0,4}"""
_GAP = Pattern(r"(?:\*\*[ \t]|[ \t\xa0])*+")
_TYPE = Pattern(r"[&A-Za-z][\w\[\]<>|.?' ]{0,30}?[ ]?=[ ]*(?=[\"'`])")
_BELOW = Pattern(r"(?:[|>][+-]?|[(\[\\])?[ \t\r]*\n\s{0,40}(?:```\w*\s{1,40})?(?:[-*>] )?")
_FALLBACK = Pattern(r"""["']?[)\]]?[ ]*(?:\|\||\?\?|\?:|or|,(?: ?default ?=)?)[ ]*(?=["'])""")
_WRAPPER = Pattern(
    r"(?:new |\[\])?[\w.:]{0,20}(?:Str|String|Secret|Some|byte|from|of|encode)\((?=b?[\"'])"
)
_VALUE_FIELD = Pattern(
    r"""(?i)</key>\s{0,40}<string>|[\\"']{0,2}(?:,|:? ?\{|:)?\s{1,40}(?:(?:sensitive|type|description)\b[^\n]{0,60}\s{1,40}){0,2}"""
    r"""[\\"']{0,2}(?:\w{0,9}value|default)[\\"']{0,2}[ ]{0,9}[:=][ ]*"""
)
_BRACED = Pattern(r"\{([^{}\s]{0,40}[\d!@#;][^{}\s]{0,40})\}")
_BLOCK = Pattern(r"(?:\r?\n[ \t]+[\w+/=-]{16,}+(?=\r?\n|$))++")
_SCHEMES = ("bearer ", "basic ", "token ", "apikey ")
_DIRECTIVES = words.vocabulary(
    """env arg set setx setenv export requirepass masterauth bindpw rootpw machine login default user
    add_header proxy_set_header -x -gx"""
)


def _spans(text: str, value: Value | None, role: Role) -> Iterator[Span]:
    if value and value.text.lower().startswith(_SCHEMES):
        skipped = value.text.index(" ") + 1
        value = Value(value.start + skipped, value.end, value.text[skipped:], value.quote)
    if value and role.accepts(value):
        start, end = values.full_span(text, value)
        if not value.quote and end - start >= 40 and (block := _BLOCK().match(text, end)):
            end = block.end()
        yield start, end, role.kind


def _read_assignment(match: re.Match[str], text: str) -> Iterator[Span]:
    start, name = names.name_around(text, *match.span(1))
    lead, sign = line_before(text, start, 60), match[2]
    role = names.classify(name)
    if role is names.VAGUE or name.lower() in (
        "token",
        "pass",
    ):  # the name may be two words: "API key"
        role = names.classify(" ".join([*lead.split()[-1:], name])) if lead[-1:] == " " else role
    if not role or (lead.endswith("/") and sign == ":" and "://" in lead.rpartition(" ")[2]):
        return
    at = match.end()
    if text[at : at + 1] in ("-", "=") and lead.endswith("${"):  # ${PASSWORD:-default}
        at += 1
    if gap := _GAP().match(text, at, at + 80):
        at = gap.end()
    spaced = at > match.end()
    if sign == "=" and spaced and text[match.start(2) - 1] not in " \t\"'*`":
        role = names.VAGUE  # PASSWORD= is empty, and what follows is another matter
    if below := _BELOW().match(text, at, at + 120):
        yield from _read_below(text, below.end(), role, block=text[at] in "|>")
        return
    if sign == ":" and (typed := _TYPE().match(text, at, at + 60)):
        at = typed.end()
    if wrapper := _WRAPPER().match(text, at, at + 60):
        at = wrapper.end()
    if text.startswith(('["', "['"), at):
        at += 1
    if lead.endswith(";") and (braced := _BRACED().match(text, at)):  # ODBC and JDBC
        yield from _spans(text, Value(*braced.span(1), braced[1], '"'), role)
        return
    own_line = lead.strip(" \t-#>") in ("", "export", "set", "ENV")
    env_line = own_line and sign == "=" and not spaced and name.isupper()
    value = values.read_value(text, at, whole_word=env_line)
    if not value:
        return
    if value.quote:
        closes_code = value.quote == "`" and lead.count("`") % 2 and "`" not in match[0]
        closes_string = text[at] == text[start - 1 : start] and text[at] not in match[0]
        if not (closes_code or closes_string):
            yield from _spans(text, value, role)
    elif shapes.is_code(value.text):
        for fallback in _FALLBACK().finditer(line_after(text, at, 100)):
            if fallback[0].strip(" \"')]") != ",":
                yield from _spans(text, values.read_value(text, at + fallback.end()), role)
    elif not sign.startswith(("==", "!=")):
        tight = sign == "=" and not spaced
        yield from _read_bare(text, value, role, name, tight=tight, own_line=own_line)


def _read_bare(
    text: str, value: Value, role: Role, name: str, *, tight: bool, own_line: bool
) -> Iterator[Span]:
    """An unquoted word may also be a variable, or the first word of a description."""
    rest = line_after(text, value.end, 80).rstrip()
    if tight and own_line and name.isupper() and value.text.isalpha() and rest[1:].isalpha():
        value = Value(value.start, value.end + len(rest), value.text + rest, '"')
        yield from _spans(text, value, role)  # .env files need no quotes around spaces
        return
    if role.kind == "password" or (role is names.SECRET and tight):
        if phrase := values.read_words(text, value.start):
            yield phrase.start, phrase.end, role.kind
            return
    if value.text.lower() + " " in _SCHEMES:
        yield from _spans(text, values.read_value(text, value.end + 1), role)
        return
    if shapes.has_digit(value.text) or shapes.is_chosen(value.text):
        if not (value.text.isdigit() and len(value.text) < 6 and rest[1:2].isalpha()):
            yield from _spans(text, value, role)
        return
    identifier = value.text.isidentifier() and not value.text.isalpha()
    identifier |= value.text.isalpha() and value.text[0].islower() and not value.text.islower()
    if tight and (name.isupper() or name[0] == "-" or "." in name):
        if role in (names.SECRET, names.TOKEN) and len(value.text) >= 8:
            role = Role(role.kind, values.is_password)
        yield from _spans(text, value, role)
    elif tight and (not rest or rest[0] in ";& \"'`") and not identifier:
        yield from _spans(text, value, role)
    elif (rest in ("", ".") or rest.lstrip().startswith(("#", "|", "`"))) and not identifier:
        if role is names.SECRET and own_line and len(value.text) >= 10:
            role = Role(role.kind, values.is_password)
        yield from _spans(text, value, role)


def _read_below(text: str, at: int, role: Role, *, block: bool) -> Iterator[Span]:
    value = values.read_value(text, at)
    if not value:
        return
    if role.kind == "password" and (phrase := values.read_words(text, at)):
        if block or phrase.text.count(" ") > 10:
            yield phrase.start, phrase.end, role.kind
    elif line_after(text, value.end, 80).strip(" \r\"'`*,;).") == "":
        is_setting = "=" in value.text.rstrip("=") and value.text.partition("=")[0].isupper()
        if not is_setting and (block or shapes.is_chosen(value.text)):
            yield from _spans(text, value, role)


def _read_pair(match: re.Match[str], text: str) -> Iterator[Span]:
    start, name = names.name_around(text, *match.span(1))
    role = names.classify(name)
    if not role:
        return
    lead, at = line_before(text, start, 80), match.end()
    if field := _VALUE_FIELD().match(text, match.end(1), at + 250):
        yield from _spans(text, values.read_value(text, field.end()), role)
    elif match[2] == ">":
        if "<" in lead and not lead.endswith("/"):
            inner = text[at : at + values.JUDGED].partition("</")
            if inner[1]:
                body = inner[0].strip().removeprefix("<![CDATA[").removesuffix("]]>")
                at += inner[0].index(body)
                if "\n" not in body:
                    yield from _spans(text, Value(at, at + len(body), body, '"'), role)
    elif match[2] == "(":
        if name.lower().rpartition(".")[2].startswith(("set", "with", "pass", "api", "tok", "sec")):
            yield from _spans(text, values.read_value(text, at), role)
    elif "," in match[2]:
        value = values.read_value(text, at)
        called = lead.rstrip(" \"'#").endswith("(")
        if value and (shapes.is_chosen(value.text) or (called and name.isupper())):
            yield from _spans(text, value, role)


def _read_spaced(match: re.Match[str], text: str) -> Iterator[Span]:
    start, name = names.name_around(text, *match.span(1))
    flag = name.startswith("-") and len(name) > 2
    if name.isalpha() and name[1:].islower() and name != "password" and name not in _DIRECTIVES:
        return
    lead = line_before(text, start, 80).lower().split()
    netrc = name == "password" and "login" in before(text, start, 80).split()[-2:-1]
    directive = (
        netrc
        or name.lower() in _DIRECTIVES
        or (lead and lead[-1] in _DIRECTIVES and name.isupper())
    )
    compound = not name.isalpha() or not name[1:].islower()
    if not (flag or directive or compound) or not (role := names.classify(name)):
        return
    value = values.read_value(text, match.end())
    if (
        not value
        or value.text.startswith("-")
        or ("=" in value.text[:-2] and not shapes.is_random(value.text))
    ):
        return
    in_command = (
        flag
        and ((bool(lead) and lead[-1] not in words.GRAMMAR) or not lead)
        and text[start - 1 : start] != "`"
    )
    if directive or (in_command and (role.kind == "password" or value.quote)):
        yield from _spans(text, value, role)
    elif shapes.is_chosen(value.text) and (flag or name[-1] != "."):
        if flag or role.kind == "password" or shapes.is_random(value.text):
            yield from _spans(text, value, role)


RULES = (
    Rule(
        "assignment",
        rf"({_NAME}){_CLOSE}(?: \([\w ]{{1,20}}\))?[ \t]{{0,40}}+(:=|=>|\|\|=|[?!=]?==?|:(?!:|//)|：|＝|->|→|<-)",
        _read_assignment,
        cues=names.STEMS,
        anchored=True,
        examples=(
            "DB_PASSWORD=«swordfish»",
            'export STRIPE_SECRET_KEY="«‹a24›»"',
            '{"client_secret": "«‹a12›.‹a20›»", "scope": "read"}',
            '{\\"apiKey\\": \\"«‹h32›»\\"}',
            "database:\n  password: «open sesame street»\n  port: 5432",
            "Server=db;User Id=sa;Password=«Tiger!‹d4›»;Encrypt=true",
            "https://api.acme.dev/v1?access_token=«‹a30›»&page=2",
            'password: str = "«winter‹d2›»"',
            "const secret = process.env.SECRET || '«‹l14›»';",
            "POSTGRES_PASSWORD: ${PG_PASSWORD:-«maple‹d3›»}",
            "api_key: >-\n  «‹a32›»",
            "**Password:** `«blue.horse.‹d2›»`",
            "数据库密码：«lotus‹d4›»，别提交",
        ),
        near_misses=(
            'password = os.environ["DB_PASSWORD"]',
            "API_KEY=your-api-key-here",
            "token: ${{ secrets.GITHUB_TOKEN }}",
            "password: string;",
            "connect(user=user, password=db_password)",
            "max_tokens=4096 PASSWORD_MIN_LENGTH=12 PASSWORD_FILE=/run/secrets/db",
            '"password": "Password must be at least 8 characters"',
            "cache_key: ‹h40›",
            "Password: hashed with argon2id",
            "API_KEY=\nPORT=8080",
        ),
    ),
    Rule(
        "name and value apart",
        f"({_NAME})"
        r"""["']?(>|\((?=["'])|(?<=["']), ?(?=b?["'])|(?=</key>|[,:]?\s{1,40}\{?\s{0,40}"?(?:\w{0,9}value|default|type|desc|sens)))""",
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
        rf"({_NAME})[ \t]{{1,40}}+(?=\S)",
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
