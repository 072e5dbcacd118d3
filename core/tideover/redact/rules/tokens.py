"""Secrets that show by their own shape: providers' tokens, JWTs, private keys, password hashes."""

from __future__ import annotations

import re
from collections.abc import Iterator

from tideover.redact import shapes, words
from tideover.redact.rule import Pattern, Rule, Span, before

#: How providers' secrets begin.
PREFIXES = tuple(
    words.vocabulary(
        """ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- gldt- glrt- glptt- glcbt- gloas- GR1348941
        sk- sk_ rk_live_ rk_test_ whsec_ xoxb- xoxp- xoxa- xoxr- xoxs- xoxe- xoxc- xoxd- xapp-
        AIza GOCSPX- ya29. 1//0 hf_ r8_ gsk_ xai- pplx- nvapi- tvly- fw_ csk- pcsk_ lsv2_ ls__ fc-
        npm_ pypi- rubygems_ dckr_pat_ dckr_oat_ CLOJARS_ AKCp cmVmdGtu dop_v1_ doo_v1_ dor_v1_
        shpat_ shpss_ shpca_ shppa_ sq0atp- sq0csp- EAAA SG. key- xkeysib- xsmtpsib- re_ mlsn.
        hvs. hvb. hvr. dp.st. dp.pt. dp.sa. dp.ct. ops_ dapi pul- PMAK- lin_api_ ntn_ secret_
        tideover_
        figd_ ATATT ATBB ATCTT glsa_ glc_ NRAK- NRII- sntrys_ sntryu_ sbp_ sb_secret_ pscale_ nfp_
        rnd_ fo1_ fm2_ HRKU- vcp_ tskey- phx_ sqp_ squ_ sqa_ bkua_ CCIPAT_ CFPAT- pat- sl. dt0c01.
        AGE-SECRET-KEY- A3- LTAI AKID napi_ sgp_ pnu_ xaat- tfp_ wandb_ django-insecure- base64:"""
    )
)
_BODY = Pattern(r"(?a)[\w+/=~%-]*+(?:\.[\w+/=~%-]{6,}+)*+")
_PLAIN_BODY = Pattern(r"(?a)[\w-]*+")
_KEY_BODY = Pattern(
    r"(?:(?:\s|\\+[rn]|[\"',+>#*]){0,80}+"
    r"(?:(?:Proc-Type|DEK-Info|Version|Comment):[^\n\\]{0,80}|[A-Za-z\d+/=]{16,}+|"
    r"[A-Za-z\d+/=]{1,15}+(?=[\"',+]{0,4}(?:\r?\n|\\+[rn]|\s?-----|$))))++"
)
_KEY_END = Pattern(r"[\s\\rn\"',+>#*.]{0,80}+-{4,5} ?END [A-Z\d ]{0,40}-{4,5}")
_LONG_RUN = Pattern(r"[A-Za-z\d+/]{16}")


def _read_prefixed(match: re.Match[str], text: str) -> Iterator[Span]:
    start = match.start()
    if not text.startswith(PREFIXES, start):
        return
    prefix = max((p for p in PREFIXES if text.startswith(p, start)), key=len)
    pattern = _PLAIN_BODY if before(text, start, 1) == "/" else _BODY
    body = pattern().match(text, start + len(prefix), start + 300)
    pieces = body[0].replace("_", "-").split("-") if body else [""]
    if not body or max(map(len, pieces)) < 6:
        return
    if shapes.is_stand_in(body[0]) or shapes.is_location(body[0]):
        return
    dense = any(len(piece) >= 20 and shapes.has_digit(piece) for piece in pieces)
    if shapes.is_random(body[0], 16) or (dense and prefix[-1] in "_-"):
        whole = pattern().match(text, start + len(prefix))
        yield start, (whole or body).end(), "token"


def _read_shaped(match: re.Match[str], text: str) -> Iterator[Span]:
    if not shapes.is_stand_in(match[0][:300]):
        yield *match.span(), "token"


def _read_jwt(match: re.Match[str], text: str) -> Iterator[Span]:
    yield *match.span(), "jwt"


def _read_private_key(match: re.Match[str], text: str) -> Iterator[Span]:
    body = _KEY_BODY().match(text, match.end())
    if body and _LONG_RUN().search(body[0]):
        end = _KEY_END().match(text, body.end())
        yield match.start(), (end or body).end(), "private-key"


def _read_headless_key(match: re.Match[str], text: str) -> Iterator[Span]:
    if body := _KEY_BODY().match(
        text, match.start(match.lastindex or 0) if match[1] else match.end()
    ):
        yield *body.span(), "private-key"


def _read_hash(match: re.Match[str], text: str) -> Iterator[Span]:
    if not shapes.is_stand_in(match[1]):
        yield *match.span(), "password"


RULES = (
    Rule(
        "provider's prefix",
        r"(?a)(?<![^\W_])(?=[\w+/.:=~%-]{18})[A-Za-z1]",
        _read_prefixed,
        cues=map(str.lower, PREFIXES),
        anchored=True,
        cased=True,
        examples=(
            "use «ghp_‹a36›» for now",
            "(«sk-proj-‹a20›_‹a40›»).",
            "«dop_v1_‹h64›»",
            "«SG.‹a22›.‹a43›»",
            "«xoxb-‹d12›-‹d12›-‹a24›»",
        ),
        near_misses=(
            "sk-learn-compatible-estimators",
            "ghp_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx",
            "npm_config_registry_override",
            "sk-ant-api03-...",
        ),
    ),
    Rule(
        "provider's shape",
        r"(?a)(?<![A-Za-z\d])(?:A[KS]IA[A-Z\d]{16}|[\da-f]{32}-us\d\d?|[\w.~-]{3}\dQ~[\w.~-]{30,36}+)"
        r"(?![A-Za-z\d])|(?<!\d)\d{8,10}:AA[\w-]{30,}+",
        _read_shaped,
        cues=["akia", "asia", "q~", ":aa", *(f"-us{digit}" for digit in range(10))],
        cased=True,
        examples=("id «AKIA‹u16›»,", "/bot«‹d10›:AA‹a33›»/getMe", "«‹h32›-us14»"),
        near_misses=("AKIA‹u9›EXAMPLE", "ASIA and EUROPE"),
    ),
    Rule(
        "JWT",
        r"(?a)(?<![A-Za-z\d_-])eyJ[\w=-]{8,}+\.[\w=-]*+\.[\w+/=-]{8,}+(?:\.[\w-]{8,}+){0,2}",
        _read_jwt,
        cues=["eyj"],
        cased=True,
        examples=("got «eyJ‹a30›.eyJ‹a60›.‹a43›».",),
        near_misses=("a JWT starts with eyJhbGci...",),
    ),
    Rule(
        "private key",
        r"-{4,5} ?begin [a-z\d ]{0,30}(?:private key|static key)[a-z\d ]{0,9}-{4,5}",
        _read_private_key,
        cues=["private key", "static key"],
        examples=(
            "«-----BEGIN RSA ‹PRIVATE› KEY-----\n‹b64›\n‹b64›\n‹b9›=\n"
            "-----END RSA ‹PRIVATE› KEY-----»\nok",
            '"«-----BEGIN ‹PRIVATE› KEY-----\\n‹b64›\\n‹b20›\\n-----END ‹PRIVATE› KEY-----»\\n"',
            "«-----BEGIN OPENSSH ‹PRIVATE› KEY-----\n‹b70›\n‹b33›»\n\nand the rest was cut off",
        ),
        near_misses=(
            "The file starts with -----BEGIN ‹PRIVATE› KEY----- and is in PKCS#8 form.",
            "-----BEGIN CERTIFICATE-----\nMII‹b61›\n‹b64›\n-----END CERTIFICATE-----",
        ),
    ),
    Rule(
        "private key without its armour",
        r"Private-Lines: \d+\s|(b3BlbnNzaC1rZXktdjE|MII[A-Za-z\d+/]{2}[AQgw]IBA(?:A|DAN))",
        _read_headless_key,
        cues=["private-lines", "b3blbnnzac1", "ibaa", "ibadan"],
        cased=True,
        examples=("key: «MIIEvQIBADAN‹b52›\n‹b64›»", "Private-Lines: 2\n«‹b64›\n‹b40›»"),
        near_misses=("Private-Lines: is a field of PuTTY's format",),
    ),
    Rule(
        "password hash",
        r"\$(?:2[abxy]|argon2(?:id|i|d)|apr1|scrypt|pbkdf2[\w-]{0,9}|[156y])\$([\w$./+=,-]{20,}+)(?<![.,])",
        _read_hash,
        cues=["$2", "$argon", "$apr", "$scrypt", "$pbkdf", "$1$", "$5$", "$6$", "$y$"],
        examples=("admin:«$2b$12$‹a53›»",),
        near_misses=("Hashes start with $2b$12$ here.",),
    ),
)
