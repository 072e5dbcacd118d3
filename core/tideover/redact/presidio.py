"""Presidio's recognizers for personal data. Importing this module takes about two seconds.

They see only short candidates. On a whole text their patterns are not linear, they give up
silently when time runs out, and they take 2147483647 for a phone number.
"""

from __future__ import annotations

from functools import lru_cache

import phonenumbers
import tldextract
from presidio_analyzer.predefined_recognizers import (
    CreditCardRecognizer,
    EmailRecognizer,
    IbanRecognizer,
    PhoneRecognizer,
)

# Presidio's own extractor downloads the list of suffixes, and caches it in the user's home.
_split_host = tldextract.TLDExtract(suffix_list_urls=(), cache_dir=None)


class _OfflineEmailRecognizer(EmailRecognizer):
    def validate_result(self, pattern_text: str) -> bool:
        return bool(_split_host(pattern_text.rpartition("@")[2]).fqdn)


_RECOGNIZERS = {
    "email": _OfflineEmailRecognizer(),
    "card": CreditCardRecognizer(),
    "iban": IbanRecognizer(),
    "phone": PhoneRecognizer(leniency=phonenumbers.Leniency.POSSIBLE),
}


@lru_cache(maxsize=1024)
def confirmed_length(kind: str, value: str) -> int:
    """Return how much of a candidate is of its kind, or 0."""
    recognizer = _RECOGNIZERS[kind]
    if isinstance(recognizer, CreditCardRecognizer):  # its pattern lacks Mastercard's 2-series
        return len(value) if recognizer.validate_result(value) else 0
    if kind == "iban":
        value = value.upper()
    results = recognizer.analyze(value, recognizer.supported_entities, None)  # type: ignore[arg-type]
    return max((result.end for result in results), default=0)
