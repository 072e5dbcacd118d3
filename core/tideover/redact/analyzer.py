"""The Presidio engine that runs our rules. Importing this module takes over a second."""

from __future__ import annotations

import functools
from collections.abc import Callable

import phonenumbers
import tldextract
from presidio_analyzer import (
    AnalyzerEngine,
    ContextAwareEnhancer,
    LocalRecognizer,
    RecognizerRegistry,
    RecognizerResult,
)
from presidio_analyzer.nlp_engine import NoOpNlpEngine
from presidio_analyzer.predefined_recognizers import (
    CreditCardRecognizer,
    EmailRecognizer,
    IbanRecognizer,
    PhoneRecognizer,
)

from tideover.redact.rule import Span, fold
from tideover.redact.rules.table import RULES

# Presidio's own extractor downloads the list of suffixes, and caches it in the user's home.
_split_host = tldextract.TLDExtract(suffix_list_urls=(), cache_dir=None)


class _OfflineEmailRecognizer(EmailRecognizer):
    def validate_result(self, pattern_text: str) -> bool:
        return bool(_split_host(pattern_text.rpartition("@")[2]).fqdn)


class _RuleRecognizer(LocalRecognizer):
    """Runs the rule table, and has Presidio's recognizers confirm what may be personal data.

    They see only the short candidates. On a whole text their patterns are not linear, they give
    up silently when time runs out, and they take 2147483647 for a phone number.
    """

    def __init__(self) -> None:
        super().__init__(supported_entities=["SENSITIVE"], name="Tideover")
        self._confirmers = {
            "email": _OfflineEmailRecognizer(),
            "card": CreditCardRecognizer(),
            "iban": IbanRecognizer(),
            "phone": PhoneRecognizer(leniency=phonenumbers.Leniency.POSSIBLE),
        }

    def load(self) -> None:
        """There is no model to load."""

    def analyze(
        self, text: str, entities: list[str], nlp_artifacts: object = None
    ) -> list[RecognizerResult]:
        folded = fold(text)
        spans = {span for rule in RULES if rule.is_cued(folded) for span in rule.find(text, folded)}
        confirm: Callable[[str, str], int] = functools.cache(self._confirmed_length)
        return [
            RecognizerResult(kind, start, start + length, score=1.0)
            for start, end, kind in spans
            if (length := confirm(kind, text[start:end]))
        ]

    def _confirmed_length(self, kind: str, value: str) -> int:
        confirmer = self._confirmers.get(kind)
        if confirmer is None:
            return len(value)
        if isinstance(confirmer, CreditCardRecognizer):  # its pattern lacks Mastercard's 2-series
            return len(value) if confirmer.validate_result(value) else 0
        if kind == "iban":
            value = value.upper()
        results = confirmer.analyze(value, confirmer.supported_entities, None)  # type: ignore[arg-type]
        return max((result.end for result in results), default=0)


class _NoEnhancer(ContextAwareEnhancer):
    """Leaves scores alone: the rules weigh context themselves."""

    def enhance_using_context(  # type: ignore[override]
        self, raw_results: list[RecognizerResult], **_: object
    ) -> list[RecognizerResult]:
        return raw_results


@functools.cache
def _engine() -> AnalyzerEngine:
    return AnalyzerEngine(
        registry=RecognizerRegistry([_RuleRecognizer()]),
        nlp_engine=NoOpNlpEngine([{"lang_code": "en", "model_name": ""}]),
        context_aware_enhancer=_NoEnhancer(0, 0, 0, 0),
    )


def analyze(text: str) -> list[Span]:
    results = _engine().analyze(text, language="en")
    return sorted((result.start, result.end, result.entity_type) for result in results)
