"""Passwords whose place gives them away: a program's flag, an SQL clause, a call's argument."""

from __future__ import annotations

import re
from collections.abc import Iterator

from tideover.redact import shapes, values
from tideover.redact.rule import Pattern, Rule, Span, before, line_after
from tideover.redact.values import Value

_USER_AND = r" (?:-u|-U|-a|--user|--proxy-user|--auth)[ =]?[\"']?[^\s:%]{0,80}[:%]"
#: For each group of programs, what comes just before the password.
_PROGRAMS = {
    "mysql mariadb mysqldump mysqladmin 7z 7za unrar rar": r" -p(?=\S)",
    "curl http https xh smbclient rpcclient": _USER_AND,
    "sshpass mongo mongosh mongodump mongorestore cqlsh cypher-shell": r" -p ?",
    "docker podman helm az oc cf skopeo buildah nerdctl": r" login\b.{0,150}? -p[ =]?",
    "redis-cli valkey-cli": r" (?:-a|AUTH|auth) ",
    "sqlcmd bcp zip unzip mosquitto_pub mosquitto_sub ipmitool": r" -P ?",
    "ldapsearch ldapadd ldapmodify ldapwhoami": r" -w ?",
    "twine": r" -p ",
    "openssl": r" (?:-k |-pass\w{0,3} [\"']?pass:)",
    "ssh-keygen": r" -[NP] ",
    "htpasswd": r" -\w{0,4}b\w{0,4} (?:\S*[/.]\S* )?[\w-]+ ",
    "rabbitmqctl": r" (?:add_user|change_password) \S+ ",
    "lftp": r" -u [^\s,]+,",
    "gh": r" secret set .{1,80}? (?:-b|--body)[ =]",
    "vault": r" login (?!-)",
    "ConvertTo-SecureString": r" (?:-String )?(?=[\"'])",
    "net": r" (?:user \S+|use .{1,80}/user:\S+) (?!/)",
    "wpa_passphrase": r" \S+ ",
    "aws": r" --name \S*(?i:pass|secret|token|key)\S* .{0,80}?--value[ =]",
    "mc": r" alias set \S+ \S+ \S+ ",
    "acl": r" (?i:setuser) .{1,100}?>",
    "pragma": r" (?i:(?:re)?key) ?= ?",
    "xfreerdp": r" /p:",
    "nmcli": r" password ",
}
_LEADS = {
    program.lower(): Pattern(lead) for group, lead in _PROGRAMS.items() for program in group.split()
}
_LAST_ECHO = Pattern(r"(?:echo|printf) (?:-\w |['\"]%s['\"] )?(?=[^|\n]+$)")


def _password(text: str, value: Value | None) -> Iterator[Span]:
    if value and not value.text.startswith("-") and values.is_password(value):
        yield *values.full_span(text, value), "password"


def _read_program(match: re.Match[str], text: str) -> Iterator[Span]:
    previous = before(text, match.start(), 1)
    if previous.isalnum() or match[0] not in _LEADS:
        return
    line = text[match.end() : match.end() + 400].replace("\\\n", "  ").partition("\n")[0]
    for mark in (" | ", " && ", "; ", ". "):
        line = line.partition(mark)[0]
    if " -" not in line and match[0] in ("http", "https", "curl", "mysql", "docker"):
        return
    if lead := _LEADS[match[0]]().search(line):
        at = match.end() + lead.end()
        quote = next((mark for mark in "'\"" if lead[0].count(mark) == 1), "")
        if quote and quote in line[lead.end() :]:
            inner = line[lead.end() :].partition(quote)[0]
            value: Value | None = Value(at, at + len(inner), inner, quote)
        else:
            value = values.read_value(text, at)
        if value and lead[0].endswith(":") and match[0] != "openssl":
            user = lead[0].split()[-1].strip("\"':")
            if shapes.is_random(user, 20):
                yield at - len(user) - 1, at - 1, "token"
        if value and match[0] in ("vault", "net") and not shapes.is_chosen(value.text):
            return
        if value and not (":" in value.text and value.text.replace(":", "").isdigit()):
            yield from _password(text, value)


def _read_piped(match: re.Match[str], text: str) -> Iterator[Span]:
    lead = before(text, match.start(), 300)
    if echo := _LAST_ECHO().search(lead):
        value = values.read_value(text, match.start() - len(lead) + echo.end())
        if value and "chpasswd" in match[0]:
            user, _, password = value.text.partition(":")
            value = Value(value.start + len(user) + 1, value.end, password, value.quote)
        yield from _password(text, value)


def _read_next(match: re.Match[str], text: str) -> Iterator[Span]:
    yield from _password(text, values.read_value(text, match.end()))


def _read_pgpass(match: re.Match[str], text: str) -> Iterator[Span]:
    value = values.read_value(text, match.end())
    if (
        value
        and not line_after(text, value.end, 20).strip("\r\"'`")[:1].isalnum()
        and ":" not in value.text
    ):
        yield from _password(text, value)


RULES = (
    Rule(
        "program's flag",
        r"[\w-]{2,24}+(?= )",
        _read_program,
        cues=[f"{program} " for program in _LEADS],
        anchored=True,
        examples=(
            "mysql -u root -p«marigold» shop",
            "curl -u 'admin:«open sesame ‹d2›»' https://ci.acme.dev",
            "sshpass -p «Tiger!‹d4›» ssh deploy@10.0.0.5",
            "docker login -u ci \\\n  -p «‹a16›» registry.acme.dev",
            "ACL SETUSER app on >«foxglove» ~* +@all",
            "PRAGMA key = '«foxglove»';",
            "redis-cli -h cache -a «foxglove» ping",
        ),
        near_misses=(
            "mysql -u root -p shop",
            "docker run -p 8080:80 -u 1000:1000 nginx",
            'curl -u "$USER:$TOKEN" https://ci.acme.dev',
            "mkdir -p build && zip -r out.zip build",
        ),
    ),
    Rule(
        "piped password",
        r"\| ?(?:sudo -s|(?:sudo )?chpasswd|"
        r"[^|\n]{0,120}?(?:-stdin|--with-token|secret (?:set|put|create)))",
        _read_piped,
        cues=[
            *("sudo -s", "chpasswd", "-stdin", "--with-token"),
            *("secret set", "secret put", "secret create"),
        ],
        examples=("echo '«marigold»' | sudo -S reboot", 'echo "root:«Birch‹d3›»" | chpasswd'),
        near_misses=('echo "$TOKEN" | docker login --password-stdin',),
    ),
    Rule(
        "SQL clause",
        r"identified (?:with \w{1,40} )?by (?=[\"']|\S{1,60};)|"
        r"(?:user|role|login|with|encrypted)\b[^\n;.]{0,60}? password (?=')|"
        r"password for \S{1,80} ?= ?(?=')|\bcrypt\((?=')",
        _read_next,
        cues=["identified ", "password '", "password for", "crypt('"],
        examples=(
            "CREATE USER app IDENTIFIED BY '«marigold»';",
            "ALTER ROLE app WITH PASSWORD '«it''s ‹l8›»';",
        ),
        near_misses=("Rows are identified by their id.", "CREATE ROLE app PASSWORD '<password>';"),
    ),
    Rule(
        "user and password as arguments",
        r"(?:auth ?= ?|auth|login|credentials?|authenticat\w{1,3}|signin\w{0,24}|"
        r"getconnection)[(\[]"
        r"(?:[^\s,()]{1,120}, ?)??[\"'][^\s\"']{1,80}[\"'], ?(?=[\"'][^\n]{1,100}?[\"'] ?[)\]])|"
        r"(?:bcrypt\.hash\w{0,4}|hashpw|(?:hash|make)_?password|password_hash)\((?=b?[\"'])|"
        r"password[^\n()]{0,20}\)\.(?:type|fill|send_?keys)\((?=[\"'])",
        _read_next,
        cues=[
            *('", "', "', '", '","', "','"),
            *("hash", "make_password", ").type(", ").fill(", ").send"),
        ],
        examples=(
            'requests.get(url, auth=("admin", "«marigold»"))',
            "cy.get('#password').type('«Birch‹d3›»')",
        ),
        near_misses=('HTTPBasicAuth("user", "pass")', "smtp.login(user, password)"),
    ),
    Rule(
        "pgpass line",
        r":(?:[56]43\d|\*):[\w*-]{1,63}:[\w.*-]{1,63}:",
        _read_pgpass,
        cues=[":543", ":643", ":*:"],
        examples=("db.internal:5432:shop:app:«marigold»",),
        near_misses=("host:5432:database:username:password",),
    ),
)
