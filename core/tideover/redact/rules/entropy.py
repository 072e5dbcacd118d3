"""Random text with no name and no known shape, judged by the words around it."""

from __future__ import annotations

import re
from collections.abc import Iterator

from tideover.redact import names, shapes, words
from tideover.redact.likeness import is_common
from tideover.redact.rule import Pattern, Rule, Span, before, fold, line_after

_TELLING = words.CREDENTIAL - {"session", "pin", "pass"} | words.vocabulary(
    """authenticate authenticates login licence license totp otp hmac llave chave clé cle jeton
    schlüssel chiave sleutel klucz secreto segredo geheimnis anahtar anahtarı ключ ключом ключа
    токен токеном токена секрет rotate rotated revoke revoked leaked"""
)
_TELLING_UNSPACED = (
    "密钥",
    "秘钥",
    "金鑰",
    "密鑰",
    "令牌",
    "凭证",
    "キー",
    "トークン",
    "鍵",
    "シークレット",
    "키",
    "토큰",
    "시크릿",
)
_CONNECTS = words.vocabulary("client connect init configure")
_HARMLESS = words.vocabulary(
    """id ids uuid guid ulid cuid nanoid oid commit commits sha hash hashes hashed md checksum digest
    etag integrity fingerprint thumbprint rev revision ref head merge merged branch tag public pub
    pubkey publishable address tx txn transaction trace span request correlation nonce cursor cid
    container image build run job version file folder document doc sheet video slug cache
    idempotency primary foreign partition page pagination continuation next record row blob tree
    object bundle chunk pod ssh contract wallet site migration name named called 提交 коммит хеш"""
)
#: Ids of objects and public keys, which look just like secrets.
_PUBLIC = (
    *("sha1-", "sha256-", "sha384-", "sha512-", "toolu_", "srvtoolu_", "msg_", "req_", "call_"),
    *("chatcmpl-", "resp_", "run_", "thread_", "asst_", "file-", "org-", "org_", "proj_", "user_"),
    *("cus_", "sub_", "price_", "prod_", "evt_", "acct_", "ch_", "pi_", "in_", "pm_", "cs_", "pk_"),
    *("dpl_", "prj_", "team_", "phc_", "AAAAB3Nza", "AAAAC3Nza", "AAAAE2Vj", "iVBOR", "/9j/"),
    *("R0lGOD", "_ZN", "Qm", "age1", "bafy", "MII"),
)
#: After these, hexadecimal digits name a commit.
_PLACES = (" in", " at", " since", " on", " by", " onto", " after", " before")
_COMMIT = Pattern(
    r"\b(?:revert|commit|merge|cherry|rebase|bisect)[^\n]*(?<!token )(?<!key )(?<!is )(?<!secret )$"
)
_SECTION = Pattern(r"(?:secrets|tokens|keys|credentials)\W{1,4}\n(?:[ \t].*\n)*[ \t].*$")
_EDGED = Pattern(r"[A-Za-z_][\w-]{0,60}=(?=[^=])")
_LONG_WORD = Pattern(r"(?a)\b(?=[A-Za-z]*\d)[A-Za-z\d]{16,}")
_PIECES = Pattern(r"[-_./]")


def _read_run(match: re.Match[str], text: str) -> Iterator[Span]:
    start, end = match.start(), match.start() + len(match[0].rstrip(".-"))
    if "=" in match[0] and (named := _EDGED().match(text, start, end)):
        start = named.end()
    if text[start - 1 : start + 1] == "\\n":
        start += 1
    run = text[start : min(end, start + 300)]
    if len(run) < 16 or (run.islower() and run.isalpha()) or not _is_opaque(run):
        return
    lead = before(text, start, 160)
    word = lead[len(lead.rstrip("".join(set(lead) - set(" \t\n(\"'`")))) :]
    if (
        "://" in word + run[:2]
        or word.startswith("/")
        or word.endswith(("base64,", "h1:", "\\", "@"))
    ):
        return
    if "-----" in lead or _continues_block(lead) or text.startswith(("...", "…", "@"), end):
        return
    if word.startswith("arn:") or (shapes.is_hex(run) and lead.rstrip("` ").endswith(_PLACES)):
        return
    cue = _cue(lead, line_after(text, end, 50))
    if cue and len(run) == 40 and shapes.is_hex(run) and _COMMIT().search(fold(lead)):
        return
    if cue is None:
        cue = _is_generated(run) or _says_so(run)
    if cue and not _is_encoded_prose(run):
        yield start, end, "secret"


def _is_opaque(run: str) -> bool:
    if not shapes.has_digit(run) and sum(map(str.isupper, run)) < 6:
        return False
    if (
        not shapes.is_random(run, 16)
        or (run.startswith(_PUBLIC) and run[:2] != "Qm")
        or (len(run) == 46 and run[:2] == "Qm")
    ):
        return False
    if shapes.is_stand_in(run) or shapes.is_location(run) or shapes.is_code(run):
        return False
    pieces = _PIECES().split(run)
    worded = sum(
        len(p) > 3 and p.isalpha() and p.islower() and shapes.oddness(p) < 0.25 for p in pieces
    )
    if "/" in run and worded > (len(run) > 60):
        return False
    grouped = (
        len(pieces) > 2
        and all(len(p) >= 4 for p in pieces)
        and (run.isupper() or shapes.is_hex(run))
    )
    return (
        (grouped and not worded)
        or any(shapes.is_random(p, 12) for p in pieces)
        or (not worded and shapes.oddness(run) > 0.6 and len(pieces) < len(run) / 6)
    )


def _continues_block(lead: str) -> bool:
    """Say whether the line above is a full line of Base64, as in a certificate."""
    lines = lead.replace("\\n", "\n").split("\n")
    above = lines[-2].strip() if len(lines) > 1 and not lines[-1].strip() else ""
    return (
        len(above) in (64, 76)
        and above.replace("+", "").replace("/", "").isalnum()
        and not shapes.is_hex(above)
    )


def _cue(lead: str, rest: str) -> bool | None:
    """Say whether the nearest telling word calls the value a secret. None if there is none."""
    lines = (
        lead.rstrip(" \t\r\n`").removesuffix("```text").removesuffix("```bash").rstrip(" \t\r\n`")
    )
    line = lines.rpartition("\n")[2]
    sentence = line.rstrip(". ").rpartition(". ")[2]
    near = shapes.split_words(_LONG_WORD().sub(" ", sentence))[-12:]
    for distance, word in enumerate(reversed(near)):
        qualifier = near[-distance - 2] if distance + 2 <= len(near) else ""
        if word in _TELLING or word.endswith(("token", "secret", "password")):
            return qualifier not in _HARMLESS and (
                qualifier in ("", "the")
                or names.classify(f"{qualifier}_{word}") is not None
                or word not in ("key", "token")
            )
        if word in _HARMLESS and distance < 4:
            return False
    folded = fold(sentence[-40:])
    if any(word in folded for word in (*_TELLING_UNSPACED, *_TELLING_ABROAD)):
        return True
    if _SECTION().search(fold(lead)):
        return True
    if lead.endswith(('", "', "', '")) and any(word in _CONNECTS for word in near):
        return True
    after = shapes.split_words(rest.partition(". ")[0])[:9]
    if after and (after[0] in ("is", "was", "for", "that", "this", "it") or "as" in after[:5]):
        for word in after:
            if word in _HARMLESS:
                return False
            if word in _TELLING:
                return True
    return None


_TELLING_ABROAD = tuple(
    word
    for word in _TELLING
    if (not word.isascii() and len(word) > 3)
    or (word in words.PASSWORD_ABROAD and not word.isascii())
)


def _is_generated(run: str) -> bool:
    """Hashes and most ids are of one case. Long text of both cases is nearly always a key."""
    longest = max(_PIECES().split(run), key=len)
    mixed = not (shapes.is_hex(longest) or longest.islower() or longest.isupper())
    worded = sum(len(word) for word in shapes.split_words(run) if len(word) > 3 and is_common(word))
    return (
        mixed
        and 4 * worded < len(run)
        and "cdefgh" not in run.lower()
        and 24 <= len(run) < 300
        and shapes.oddness(run) >= 0.5
    )


def _says_so(run: str) -> bool:
    """Say whether a token of an unknown provider begins like one: acme_live_…"""
    if run.startswith("pat") and run[17:18] == ".":  # Airtable
        return True
    labels = _PIECES().split(run.lower())[:-1]
    return any(
        label in ("live", "sk", "key", "pat", "api", "secret", "token", "tok")
        for label in labels[:3]
    )


def _is_encoded_prose(run: str) -> bool:
    import binascii

    try:
        decoded = binascii.a2b_base64(run + "==").decode("ascii")
    except ValueError:
        return False
    return decoded.count(" ") > 1 and decoded.isprintable() and ":" not in decoded


RULES = (
    Rule(
        "random text",
        r"(?a)[\w+/][\w+/=.~-]{15,}+",
        _read_run,
        cased=True,
        examples=(
            "Here you go: «‹a40›»",
            "The Datadog key for staging is «‹h32›».",
            "Use «‹h40›» as the API token.",
            "«acme_live_‹h24›»",
            "Новый ключ «‹h32›», старый отозван",
        ),
        near_misses=(
            "Fixed the token refresh in commit ‹h40›.",
            "request id ‹h8›-‹h4›-‹h4›-‹h4›-‹h12›",
            '"integrity": "sha512-‹b86›=="',
            "https://docs.google.com/document/d/‹a44›/edit",
            "ssh-ed25519 AAAAC3Nza‹b59› laptop",
            "AbstractSingletonProxyFactoryBean2Adapter",
            "The public key is ‹a43›=",
        ),
    ),
)
