"""The fuzzers' quick part. `python -m benchmarks.fuzz` runs the same targets under atheris."""

from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.fuzz.mutating import mutated
from benchmarks.fuzz.targets import TARGETS


@pytest.mark.parametrize("name", TARGETS)
def test_any_input_is_read_or_refused_with_a_remedy(name, tmp_path, monkeypatch):
    monkeypatch.setenv("TIDEOVER_MODEL", "none")
    target = TARGETS[name](tmp_path)

    @settings(max_examples=150)
    @given(st.sampled_from(target.seeds), st.lists(st.integers(), max_size=8), st.binary())
    def feed(data, changes, ending):
        kind, _, data = data.partition(b"\n")
        for change in changes:
            data = mutated(data, Random(change))
        target.feed(kind + b"\n" + data + ending * (len(changes) == 1), store_one_in=10)

    feed()
