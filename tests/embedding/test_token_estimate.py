import pytest

from tideover.base import word_frequency
from tideover.base.tokens import estimate

# Each text, its count by GPT-2's vocabulary, and by how much the estimate may exceed that.
COUNTED = {
    "english": (
        "Use PostgreSQL, not MongoDB, because orders and invoices need joins and transactions."
        " Never force-push to main; open a pull request and wait for a review. All timestamps "
        "are stored in UTC.",
        45,
        1.15,
    ),
    "code": (
        "Call getUserById() from src/api/users.ts with --no-verify, see PR #4821 at 3f9a2c7e1b"
        ", and set MAX_RETRIES=5.",
        47,
        1.35,
    ),
    "german": (
        "Wir verwenden keine globalen Variablen, weil sie die Fehlersuche erschweren und Tests"
        " voneinander abhängig machen.",
        43,
        1.4,
    ),
    "russian": (
        "Мы используем очередь задач, потому что отправка писем замедляет ответы сервера.",
        87,
        1.3,
    ),
    "chinese": (
        "提交信息必须用中文，不要直接推送到主分支，因为每次修改都需要经过审查。",
        81,
        1.3,
    ),
    "japanese": (
        "テストではデータベースをモックしないでください。本番との違いが見えなくなるからです。",
        46,
        1.4,
    ),
    "emoji": (
        "Done ✅ shipped 🚀 → next",
        9,
        1.5,
    ),
}


@pytest.mark.parametrize(("text", "count", "slack"), COUNTED.values(), ids=list(COUNTED))
def test_the_estimate_errs_high_but_not_by_much(text, count, slack):
    assert count <= estimate(text) <= count * slack


def test_a_lines_labels_cost_no_more_than_they_must():
    assert [estimate(label) for label in ("", "user: ", " [2026-12-25]")] == [0, 2, 8]


def test_looking_a_word_up_agrees_with_reading_the_whole_list():
    listed = word_frequency.read()
    for word in [*list(listed)[::25], "often", "counted", "32", "no such word"]:
        assert word_frequency.COUNTS[word] == (listed[word] if listed.get(word, 0) > 2 else 0)
