"""Whether the words around a piece of random text call it a secret, or an id or a hash."""

from __future__ import annotations

from tideover.redact import names, shapes, words
from tideover.redact.rule import Pattern, fold

_TELLING = words.CREDENTIAL - {"session", "pin", "pass"} | words.vocabulary(
    """authenticate authenticates login licence license totp otp hmac llave chave clé cle jeton
    schlüssel chiave sleutel klucz secreto segredo geheimnis anahtar anahtarı rotate rotated revoke
    revoked leaked"""
)
#: Looked for inside words, since their languages inflect them or use no spaces.
_TELLING_STEMS = words.vocabulary(
    """ключ токен секрет парол 密钥 秘钥 金鑰 密鑰 令牌 凭证 密码 密碼
    キー トークン 鍵 シークレット パスワード 키 토큰 시크릿 비밀번호"""
)
_HARMLESS = words.vocabulary(
    """id ids uuid guid ulid cuid nanoid oid commit commits sha hash hashes hashed md checksum
    digest etag integrity fingerprint thumbprint rev revision ref head merge merged branch tag
    public pub pubkey publishable address tx txn transaction trace span request correlation nonce
    cursor cid container image build run job version file folder document doc sheet video slug
    cache idempotency primary foreign partition page pagination continuation next record row blob
    tree object bundle chunk pod ssh contract wallet site migration name named called recv
    sub session
    提交 коммит хеш"""
)
_CONNECTS = words.vocabulary("client connect init configure")
#: After these, hexadecimal digits name a commit.
_PLACES = (" in", " at", " since", " on", " by", " onto", " after", " before")
_COMMIT = Pattern(
    r"\b(?:revert|commit|merge|cherry|rebase|bisect).*(?<!token )(?<!key )(?<!is )(?<!secret )$"
)
_SECTION = Pattern(r"(?:secrets|tokens|keys|credentials)\W{1,4}\n(?:[ \t].*\n)*[ \t].*$")
_OTHER_VALUE = Pattern(r"(?a)\b(?=[A-Za-z]*\d)[A-Za-z\d]{16,}")


def is_called_secret(value: str, lead: str, rest: str) -> bool | None:
    """Go by the nearest telling word in the text before or after. None if there is none."""
    if shapes.is_hex(value):
        commit = len(value) == 40 and _COMMIT().search(fold(lead))
        if commit or lead.rstrip("` ").endswith(_PLACES):
            return False
    lines = lead.rstrip(" \t\r\n`").removesuffix("```text").removesuffix("```bash")
    line = lines.rstrip(" \t\r\n`").rpartition("\n")[2].rstrip(". ")
    sentence = line.rpartition(". ")[2]
    if sentence.count(" ") < 3:  # it leans on the one before: "That key is old. New one: "
        sentence = line
    near = shapes.split_words(_OTHER_VALUE().sub(" ", sentence))[-12:]
    verdict = _nearest_before(near[-5:] if shapes.is_uuid(value) else near)
    if verdict is not None:
        return verdict
    argument = lead.endswith(('", "', "', '")) and not _CONNECTS.isdisjoint(near)
    ending = fold(sentence[-40:])
    if argument or any(stem in ending for stem in _TELLING_STEMS) or _SECTION().search(fold(lead)):
        return True
    after = shapes.split_words(rest.partition(". ")[0])[:9]
    if after and (after[0] in ("is", "was", "for", "that", "this", "it") or "as" in after[:5]):
        return next((word in _TELLING for word in after if word in _TELLING | _HARMLESS), None)
    return None


def _nearest_before(near: list[str]) -> bool | None:
    for index in reversed(range(len(near))):
        word, qualifier = near[index], near[index - 1] if index else ""
        if word in _TELLING or word.endswith(("token", "secret", "password")):
            role = names.classify(f"{qualifier}_{word}")
            plain = word in ("key", "token") and not role
            return (word == "key" and role is names.SECRET) or not (plain or qualifier in _HARMLESS)
        if word in _HARMLESS and len(near) - index <= 4:
            return False
    return None
