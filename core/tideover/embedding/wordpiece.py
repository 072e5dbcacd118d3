"""BERT's uncased tokenizer, for hooks, which have no time to import the `tokenizers` library."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container

_LONGEST_WORD = 100
_IDEOGRAPHS = (
    (0x3400, 0x4DBF),
    (0x4E00, 0x9FFF),
    (0xF900, 0xFAFF),
    (0x20000, 0x2A6DF),
    (0x2A700, 0x2B81F),
    (0x2B920, 0x2CEAF),
    (0x2F800, 0x2FA1F),
)
_ASCII = {
    **dict.fromkeys([*range(32), 127], ""),
    **dict.fromkeys(b"\t\n\r", " "),
    **{code: f" {chr(code)} " for code in range(33, 127) if not chr(code).isalnum()},
}


def words(text: str) -> list[str]:
    """Split at spaces and punctuation, in lower case and without accents."""
    if not text.isascii():
        text = text.translate({ord(c): _plain(c) for c in set(text) if not c.isascii()})
    return [word for word in text.translate(_ASCII).lower().split() if len(word) <= _LONGEST_WORD]


def possible_pieces(word: str, longest: int) -> list[str]:
    """Return every token that `pieces` may ask about, so that one query can fetch them all."""
    return [
        ("##" if start else "") + word[start:end]
        for start in range(len(word))
        for end in range(start + 1, min(start + longest, len(word)) + 1)
    ]


def pieces(word: str, vocabulary: Container[str]) -> list[str]:
    """Split a word into the longest tokens, from the left. One that cannot be spelt gives none."""
    found, start = [], 0
    while start < len(word):
        mark = "##" if start else ""
        for end in range(len(word), start, -1):
            if (piece := mark + word[start:end]) in vocabulary:
                found.append(piece)
                start = end
                break
        else:
            return []
    return found


def _plain(character: str) -> str:
    import unicodedata

    if character == "\ufffd" or unicodedata.category(character) in ("Cc", "Cf", "Co", "Cs"):
        return ""
    parts = [(c, unicodedata.category(c)) for c in unicodedata.normalize("NFD", character)]
    plain = "".join(f" {c} " if kind[0] == "P" else c.lower() for c, kind in parts if kind != "Mn")
    return f" {plain} " if any(a <= ord(character) <= b for a, b in _IDEOGRAPHS) else plain
