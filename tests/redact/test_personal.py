import pytest

from tideover.redact.masker import Masker

MASKER = Masker()


@pytest.mark.parametrize(
    ("kind", "frame", "value"),
    [
        ("email", "Ask <{}>.", "Ann.O'Neil@Acme.io"),
        ("email", "邮箱是{}，谢谢", "li_wei88@163.com"),
        ("email", "[mail](mailto:{})", "ann@acme.dev"),
        ("phone", "Reach ops at {}.", "+1 415 555 2671"),
        ("phone", "({})", "+49 30 901820"),
        ("phone", "to={}", "+919876543210"),
        ("phone", "{}, after five", "+1 (212) 555-0187"),
        ("phone", "It is {}", "212-555-0187"),
        ("phone", "Call me on {} tomorrow", "07700 900123"),
        ("phone", "phone_number: '{}'", "415.555.2671"),
        ("phone", "手机号{}", "13812345678"),
        ("phone", "Téléphone : {}", "06 12 34 56 78"),
        ("card", "{} exp 04/29", "4539-1488-0343-6467"),
        ("card", "Charge {}.", "4539148803436467"),
        ("card", "My card is {} 04/29", "4539 1488 0343 6467"),
        ("card", "Amex {}", "3714 496353 98431"),
        ("card", "card {}", "2223003122003222"),
        ("iban", "IBAN: {}", "GB29NWBK60161331926819"),
        ("iban", "Send it to {} when done", "ES91 2100 0418 4502 0005 1332"),
        ("iban", "my iban is {} then", "be68 5390 0754 7034"),
        ("bank-account", "routing number {}", "021000021"),
    ],
)
def test_personal_data_goes(kind, frame, value):
    assert MASKER.mask(frame.format(value)) == (frame.format(f"[redacted:{kind}]"), (kind,))


@pytest.mark.parametrize(
    "text",
    [
        "2147483647 and 4294967295",
        "card 4539 1488 0343 6468",
        "Screenshot 2025-11-20 111013.jpg",
        "Cell-level styles are in lines 1044-1055",
        "+1204 -388 lines",
        "offset +0.123456789",
        "@app.route and @types/node@22.10.2",
        "model@self.weights",
        "AWS account number 123456789012",
        "The mobile build is 2025-01-15",
    ],
)
def test_other_numbers_and_at_signs_stay(text):
    assert MASKER.mask(text).text == text
