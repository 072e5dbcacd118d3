"""Random text with no name and no known shape, judged by the words around it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache

from tideover.redact import shapes, words
from tideover.redact.likeness import is_common
from tideover.redact.rule import Pattern, Rule, Span, before, line_after
from tideover.redact.surroundings import is_called_secret

#: How ids, public keys and encoded files begin. They look just like secrets.
_PUBLIC = tuple(
    words.vocabulary(
        """sha1- sha256- sha384- sha512- toolu_ srvtoolu_ msg_ req_ call_ chatcmpl- resp_ run_
        thread_ asst_ file- org- org_ proj_ user_ cus_ sub_ price_ prod_ evt_ acct_ ch_ pi_ in_ pm_
        cs_ pk_ dpl_ prj_ team_ phc_ ses_ session_ AAAAB3Nza AAAAC3Nza AAAAE2Vj iVBOR /9j/ R0lGOD
        _ZN age1 bafy MII"""
    )
)
_SECRET_LABELS = words.vocabulary("live sk key pat api secret token tok")
_NAMED = Pattern(r"[A-Za-z_][\w-]{0,60}=(?=[^=])")
_SEPARATOR = Pattern(r"[-_./]")
_JOINED = Pattern(r"(?<![^\s(\"'`])[^\s(\"'`]*\Z")
_JUDGED = 300


def _read_run(match: re.Match[str], text: str) -> Iterator[Span]:
    start, end = match.start(), match.start() + len(match[0].rstrip(".-"))
    if "=" in match[0] and (named := _NAMED().match(text, start, end)):
        start = named.end()
    if text[start - 1 : start + 1] == "\\n":
        start += 1
    run = text[start : min(end, start + _JUDGED)]
    if not _is_opaque(run) or text.startswith(("...", "…", "@"), end):
        return
    lead = before(text, start, 160)
    if _is_in_address(lead, run) or _is_in_certificate(lead):
        return
    secret = is_called_secret(run, lead, line_after(text, end, 50))
    if secret is None:
        secret = _is_generated(run) or _says_so(run)
    if secret and not _is_encoded_prose(run):
        yield start, end, "secret"


@lru_cache(maxsize=4096)
def _is_opaque(run: str) -> bool:
    """Say whether this is random throughout, and no path or name with a random part."""
    if run.islower() and not shapes.has_digit(run):
        return False
    if not shapes.is_random(run, 16) or run.startswith(_PUBLIC):
        return False
    if not shapes.has_digit(run) and sum(map(str.isupper, run)) < 6:
        return False
    if shapes.is_stand_in(run) or shapes.is_location(run) or shapes.is_code(run):
        return False
    pieces = _SEPARATOR().split(run)
    plain = [piece for piece in pieces if len(piece) > 3 and piece.isalpha() and piece.islower()]
    worded = sum(shapes.oddness(piece) < 0.25 for piece in plain)
    if "/" in run and worded > (1 if len(run) > 60 else 0):
        return False
    if any(map(shapes.is_random, pieces)):
        return True
    in_groups = min(map(len, pieces)) >= 4 and (run.isupper() or shapes.is_hex(run))
    return not worded and (in_groups or (shapes.oddness(run) > 0.6 and 6 * len(pieces) < len(run)))


def _is_in_address(lead: str, run: str) -> bool:
    joined = match[0] if (match := _JOINED().search(lead)) else ""
    if joined.endswith(("base64,", "h1:", "\\", "@")):
        return True
    return "://" in joined + run[:2] or joined.startswith(("/", "arn:"))


def _is_in_certificate(lead: str) -> bool:
    """Say whether the line above is a PEM header or a full line of Base64."""
    lines = lead.replace("\\n", "\n").split("\n")
    above = lines[-2].strip() if len(lines) > 1 and not lines[-1].strip() else ""
    full = len(above) in (64, 76) and above.replace("+", "").replace("/", "").isalnum()
    return "-----BEGIN" in lead or (full and not shapes.is_hex(above))


def _is_generated(run: str) -> bool:
    """Hashes and most ids are of one case. Long text of both cases is nearly always a key."""
    longest = max(_SEPARATOR().split(run), key=len)
    if shapes.is_hex(longest) or longest.islower() or longest.isupper():
        return False
    if "cdefgh" in run.lower() or (len(run) == 46 and run.startswith("Qm")):
        return False  # the alphabet, or an IPFS address
    worded = sum(len(word) for word in shapes.split_words(run) if len(word) > 3 and is_common(word))
    return 24 <= len(run) < _JUDGED and 4 * worded < len(run) and shapes.oddness(run) >= 0.5


def _says_so(run: str) -> bool:
    """Say whether a token of an unknown provider begins like one: acme_live_…"""
    labels = _SEPARATOR().split(run.lower())[:-1][:3]
    return not _SECRET_LABELS.isdisjoint(labels) or (run[:3], run[17:18]) == ("pat", ".")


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
            "`SESSION_KEY` should be `«‹h48›»`",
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
