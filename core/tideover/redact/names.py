"""What the name of a variable, field or flag says about its value."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache

from tideover.redact import shapes, values, words
from tideover.redact.likeness import is_common
from tideover.redact.values import Value
from tideover.redact.words import vocabulary

#: Every name that `classify` accepts holds one of these.
STEMS = (
    *("pass", "pw", "psw", "pssw", "pasw", "login", "psk", "pin", "secret", "token", "key"),
    *("cred", "auth", "salt"),
    *("pepper", "seed", "sess", "sid", "sig", "jwt", "bearer", "pat", "mnemonic", "cookie"),
    *("licen", "hmac", "otp", "csrf", "xsrf", "clave", "mdp", "code", "_sk", "api", "appid"),
    *sorted(word for word in words.PASSWORD_ABROAD if "pass" not in word),
)

# After the word that matters, these leave the meaning as it is: DB_PASSWORD_PROD.
_VARIANT = vocabulary(
    """value val prod production dev development staging stage test live local old new current
    previous primary secondary backup base b hex raw plain plaintext string str text data default
    confirm confirmation again admin root user db ro rw v phrase id_ encoded"""
)
# These make it a fact about the secret: PASSWORD_FILE.
_ABOUT = vocabulary(
    """id ids file path dir url uri endpoint name names arn ref type length len size count min max
    limit ttl expiry expires expiration timeout at policy regex pattern field label header prefix
    algorithm alg version fingerprint thumbprint address hint error message env var method mode
    provider commit sha digest checksum rounds alias uuid etag"""
)
_SECRET_KEY = vocabulary(
    """api secret private priv access signing sign encryption encrypt enc decryption crypto master
    license licence auth app application client account service subscription admin server deploy
    session jwt hmac aes shared preshared webhook consumer developer write ingest role fernet
    product activation recovery unseal root functions security"""
)
_PLAIN_KEY = vocabulary(
    """public pub publishable site cache idempotency partition sort foreign row object s dedupe
    dedup lock recv translation i host gpg map query issue project"""
)
_PLAIN_TOKEN = vocabulary(
    """page next continuation cursor sync cancel cancellation max eos bos pad unk sep cls mask stop
    start end design color idempotency pagination"""
)
_PLAIN_PASS = vocabulary("first second render shader compiler test tests must should all one two")
_ON_SCREEN = vocabulary(
    "forgot show hide toggle enter invalid wrong missing label errors has is use"
)
_VAGUE = vocabulary(
    """auth authorization authentication salt pepper seed session sessionid sessid phpsessid
    jsessionid sid sig signature jwt bearer pat cookie license licence hmac otp totp csrf xsrf sk
    api appid login keys tokens secrets"""
)
_JOINED = (
    "password",
    "passwd",
    "passphrase",
    "passwort",
    "secret",
    "token",
    "key",
    "pass",
    "pwd",
    "pw",
)
_BEFORE_PASS = vocabulary(
    "db ssh require store key src dest admin root user smtp mail ftp my pg bind"
)


class Role:
    """The kind of secret that a name stands for, and the test that its value has to pass."""

    def __init__(self, kind: str, accepts: Callable[[Value], bool]) -> None:
        self.kind = kind
        self.accepts = accepts


def _is_pin(value: Value) -> bool:
    return value.text.isdigit() and 4 <= len(value.text) <= 12


def _is_short_named_password(value: Value) -> bool:
    if value.text.isdigit():
        return len(value.text) >= 6  # fewer digits count tests that pass
    spoken = value.quote in ("", "`") and is_common(value.text.lower())
    return not spoken and values.is_password(value)


def _is_session_key(value: Value) -> bool:
    return values.is_key(value) and not shapes.is_uuid(value.text)


def _is_code(value: Value) -> bool:
    return _is_pin(value) or (shapes.has_digit(value.text) and values.is_secret(value))


PASSWORD = Role("password", values.is_password)
SHORT_PASSWORD = Role("password", _is_short_named_password)
PIN = Role("password", _is_pin)
CODE = Role("password", _is_code)
SECRET = Role("secret", values.is_secret)
TOKEN = Role("token", values.is_secret)
VAGUE = Role("secret", values.is_key)
SESSION = Role("secret", _is_session_key)


@lru_cache(maxsize=4096)
def classify(name: str) -> Role | None:
    """Return the role of `DB_PASSWORD`, `apiKey` or `--client-secret`; None for other names."""
    parts = _parts(name)
    while len(parts) > 1 and (parts[-1] in _VARIANT or parts[-1].isdigit()):
        parts.pop()
    if not parts:
        return None
    head, qualifier = parts[-1], parts[-2] if len(parts) > 1 else ""
    if head == "pin":
        return None if qualifier in ("gpio", "led", "version") else PIN
    if head == "code":
        secret = ("pin", "pass", "access", "recovery", "backup", "unlock", "otp", "auth", "secret")
        return CODE if qualifier in secret else None if qualifier else VAGUE
    if qualifier in _ON_SCREEN:
        return VAGUE
    if head in words.PASSWORD or head.endswith(tuple(words.PASSWORD_ABROAD)):
        if head == "pass" and qualifier in _PLAIN_PASS:
            return None
        return SHORT_PASSWORD if len(head) <= 4 and head.isascii() and not qualifier else PASSWORD
    if head in ("secret", "credential", "credentials", "creds"):
        return SECRET
    if head == "token":
        return None if qualifier in _PLAIN_TOKEN else TOKEN
    if head in ("key", "keys"):
        if qualifier in _PLAIN_KEY or "public" in parts[-3:-1]:
            return None
        return SECRET if qualifier in _SECRET_KEY else VAGUE
    if head in _VAGUE:
        return SESSION if head in ("session", "sessionid") else VAGUE
    if head not in _ABOUT and not words.CREDENTIAL.isdisjoint(parts) and "public" not in parts:
        return PASSWORD if "for" in parts[1:] and parts[0] in words.PASSWORD else VAGUE
    return VAGUE if (qualifier, head) == ("secret", "id") else None


def _parts(name: str) -> list[str]:
    """Split a name into words, also where they are run together as in PGPASSWORD."""
    if not name.isascii():
        return name.lower().replace("-", " ").replace("_", " ").replace(".", " ").split()
    parts = []
    for word in shapes.split_words(name):
        ending = next((end for end in _JOINED if word.endswith(end) and word != end), "")
        start = word.removesuffix(ending)
        known = {"key": _SECRET_KEY, "pass": _BEFORE_PASS}.get(ending)
        parts += [start, ending] if ending and (known is None or start in known) else [word]
    return parts


def name_around(text: str, start: int, end: int) -> tuple[int, str]:
    """Return where the name that includes `text[start:end]` starts, and the whole name."""
    limit = max(start - 60, 0)
    while start > limit and (text[start - 1].isalnum() or text[start - 1] in "_-."):
        start -= 1
    return start, text[start:end]
