"""Candidates for personal data. Presidio's recognizers have the last word on each."""

from __future__ import annotations

import re
from collections.abc import Iterator

from tideover.redact import shapes
from tideover.redact.rule import Pattern, Rule, Span, before, fold, line_after, line_before
from tideover.redact.words import vocabulary

_DIGITS = "0123456789"
_MAILBOX = Pattern(r"(?a)[A-Za-z\d][\w.%+'-]*$")
_NOBODY = vocabulary("git noreply no-reply you your user username name email someone foo test")
_RESERVED = vocabulary("example test invalid localhost local internal lan yourdomain")
# Some suffixes of file names are also countries' domains.
_FILE_SUFFIXES = vocabulary("png jpg jpeg svg webp gif js ts json py md sh rs zip service x")
_REMOTE_COMMANDS = vocabulary("ssh scp rsync sftp mosh ssh-copy-id")
_PHONE_WORD = Pattern(
    r"(?:\b(?:(?:tele|cell)?phone|tel|t[eé]l[eé](?:f|ph)on\w*|mobile|cell|whatsapp|sms|fax|contact|"
    r"(?:call|text|ring|reach) (?:me|him|her|us|them)|reach(?:ed|able)|(?:my|his|her) number|móvil|"
    r"celular|handy\w*|llám\w+|portable)(?![a-z-])|телефон|тел\.|звон|电话|手机|電話|携帯|전화)\D{0,20}$"
)
_NORTH_AMERICAN = Pattern(r"(?:1[ -])?(?:\([2-9]\d\d\) ?|[2-9]\d\d-)[2-9]\d\d-\d{4}")
_CARD_THEN_MORE = Pattern(r"(\d{4}(?:[ -]?\d{4}){3}) \d{2,4}(?: \d{2,4}){0,2}$")
_CARD_WORDS = ("card", "visa", "amex", "cc", "tarjeta", "karte", "carte", "карт", "卡", "カード")
_BANK_WORD = Pattern(
    r"(?:bank account|routing|sort code|kontonummer|(?:checking|savings) account|"
    r"account n(?:umber|o))\D{0,20}$"
)
#: Numbers that payment providers publish for testing.
_TEST_CARDS = ("42424242", "41111111", "40000", "55555555")


def _read_email(match: re.Match[str], text: str) -> Iterator[Span]:
    lead = line_before(text, match.start(), 80)
    mailbox = _MAILBOX().search(lead[-64:])
    labels = match[1].split(".")
    if not mailbox or mailbox[0].lower() in _NOBODY or not labels[-1].isalpha():
        return
    if labels[-1] in _FILE_SUFFIXES | _RESERVED or labels[-2] in ("example", "yourdomain"):
        return
    start = match.start() - len(mailbox[0])
    word = lead.rpartition(" ")[2]
    remote = text.startswith(":", match.end()) and text[match.end() + 1 : match.end() + 2].strip()
    in_url = "://" in word and "?" not in word
    if not (remote or in_url or _REMOTE_COMMANDS.intersection(lead.replace("`", " ").split()[-6:])):
        yield start, match.end(), "email"


def _read_number(match: re.Match[str], text: str) -> Iterator[Span]:
    number = match[0].rstrip(" .-()")
    if len(number) > 18 and (card := _CARD_THEN_MORE().match(number)):
        number = card[1]  # its expiry date or code follows
    start, end = match.start(), match.start() + len(number)
    if number[0] == "(" and ")" not in number:
        number, start = number[1:], start + 1
    digits = "".join(filter(str.isdigit, number))
    edges = before(text, start, 1) + text[end : end + 1]
    if not 6 <= len(digits) <= 19 or any(c.isascii() and (c.isalnum() or c in "_/") for c in edges):
        return
    lead = fold(line_before(text, start, 60))
    if len(digits) >= 13 and digits[0] in "23456" and number[0].isdigit() and _passes_luhn(digits):
        groups = number.replace("-", " ").split()
        grouped = (
            len(groups) > 2
            and len(groups[0]) == 4 <= len(groups[1])
            and number.replace("-", "").replace(" ", "").isdigit()
        )
        near = lead + fold(line_after(text, end, 30))
        issued = (
            len(digits) == 16
            and digits[0] in "45"
            and not {"id", "ts"} & set(shapes.split_words(lead)[-3:])
            and lead[-1:] not in (".", "-")
        )
        if (
            grouped or issued or any(word in near for word in _CARD_WORDS)
        ) and not digits.startswith(_TEST_CARDS):
            yield start, end, "card"
            return
    if (
        ("account" in lead or "routing" in lead or "sort code" in lead or "konto" in lead)
        and _BANK_WORD().search(lead)
        and "aws" not in lead
    ):
        yield start, end, "bank-account"
    elif 8 <= len(digits) <= 15 and _is_phone(number, lead):
        yield start, end, "phone"


def _is_phone(number: str, lead: str) -> bool:
    if number[0] == "+":
        return "." not in number or number.count(".") > 1
    if _NORTH_AMERICAN().fullmatch(number):
        return not lead.endswith(("-", "#"))
    is_date = number[:2] in ("19", "20") and number[4:5] == "-" and number[7:8] == "-"
    if is_date or number.count(".") in (1, 3) or len(number) < 9:
        return False
    return bool(_PHONE_WORD().search(lead[-40:].replace("_", " ")))


def _passes_luhn(digits: str) -> bool:
    doubled = (sum(divmod(int(digit) * 2, 10)) for digit in digits[-2::-2])
    return (sum(doubled) + sum(map(int, digits[::-2]))) % 10 == 0


def _read_iban(match: re.Match[str], text: str) -> Iterator[Span]:
    start, end = match.start() - 2, match.end()
    if text[start:end].isupper() or "iban" in fold(line_before(text, start, 40)):
        yield start, end, "iban"


RULES = (
    Rule(
        "e-mail address",
        r"(?a)@((?:[a-z\d][a-z\d-]{0,62}+\.){1,6}[a-z\d]{2,24}+)",
        _read_email,
        cues=["@"],
        examples=("Write to «ann.‹l5›@gmail.com».", "owner=«‹l6›+ci@acme.co.uk»"),
        near_misses=(
            "git@github.com:acme/shop.git",
            "ann@example.com",
            "react@18.2.0 and logo@2x.png",
            "ssh deploy@build.acme.com",
        ),
    ),
    Rule(
        "phone, card or account number",
        r"(?a)[+(\d](?<![+(](?=\D))(?:[.()-]{0,2} ?\(?\d){5,}+",
        _read_number,
        cues=_DIGITS,
        examples=(
            "Call «+44 20 7946 0958» after five.",
            "I'm on «(415) 555-2671».",
            "phone: «4155552671»",
            "card «4539 1488 0343 6467»",
            "My bank account number is «‹d10›».",
        ),
        near_misses=(
            "The limit is 2147483647.",
            "at 1735689600000 on 2025-01-01 12:00",
            "Listen on 192.168.100.200 and 127.0.0.1.",
            "Pay with 4242 4242 4242 4242 in test mode.",
        ),
    ),
    Rule(
        "IBAN",
        # A search that starts at a digit is quick, so the country is looked back at.
        r"(?a)\d(?<=\b[A-Za-z]{2}\d)\d ?[A-Za-z\d]{4}(?: ?[A-Z\d]{4}){1,6}(?: ?[A-Z\d]{1,3})?\b",
        _read_iban,
        cues=_DIGITS,
        cased=True,
        examples=("Pay to «DE89 3704 0044 0532 0130 00» today.",),
        near_misses=("DE00 3704 0044 0532 0130 00", "ES2022 and RS256"),
    ),
)
