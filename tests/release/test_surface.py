"""A program written against a release keeps working."""

import os
import re

import pytest

from docs import make_reference
from tests.release import surface

pytestmark = pytest.mark.skipif(os.name == "nt", reason="the snapshot is taken on a POSIX system")


def test_no_promise_is_broken_and_each_new_one_is_pinned():
    breaks, additions = surface.compare(surface.pinned(), surface.now())
    assert breaks == [], "Users rely on these. Keep them working."
    assert additions == [], "If these are meant to last, run `python -m tests.release.surface`."


OLD = {"command add: exists", "command add: takes --tag (text)", "command add: needs --tag"}


@pytest.mark.parametrize(
    ("gone", "new", "is_break"),
    [
        ([], ["command add: takes --pin (flag)"], False),
        ([], ["command drop: exists", "command drop: needs argument 1"], False),
        (["command add: needs --tag"], [], False),
        (["command add: takes --tag (text)"], [], True),
        (["command add: takes --tag (text)"], ["command add: takes --tag (integer)"], True),
        ([], ["command add: takes --by (text)", "command add: needs --by"], True),
    ],
)
def test_a_break_is_told_from_an_addition(gone, new, is_break):
    breaks, additions = surface.compare(OLD, OLD - set(gone) | set(new))
    assert bool(breaks) == is_break and (breaks or additions)


def test_every_variable_is_in_the_manual():
    manual = "".join(page.read_text("utf-8") for page in make_reference.PAGE.parent.glob("*.md"))
    names = re.findall(r"TIDEOVER_\w+", " ".join(surface.variables()))
    assert [name for name in names if f"`{name}`" not in manual] == []
