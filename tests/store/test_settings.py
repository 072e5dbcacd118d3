from pathlib import Path

import pytest

from tideover.base import settings
from tideover.base.errors import SetupError
from tideover.base.repository import find


@pytest.fixture
def files(repo):
    paths = [Path(path) for path in settings.paths(find(repo))]
    for path in paths:
        path.parent.mkdir(parents=True, exist_ok=True)
    return paths


def test_the_repository_overrides_values_and_adds_to_lists(files, repo):
    files[0].write_text("start_budget = 500\nrescue_budget = 600\nmask_allow = ['a']")
    files[1].write_text("start_budget = 100\nmask_allow = ['b']")
    for _ in ("validated", "from the cache"):
        loaded = settings.load(find(repo))
        assert (loaded.start_budget, loaded.rescue_budget, loaded.prompt_budget) == (100, 600, 300)
        assert loaded.mask_allow == ["a", "b"]
    files[1].unlink()
    assert settings.load(find(repo)).start_budget == 500


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
def test_a_file_saved_on_windows_reads_the_same(files, repo, encoding):
    files[0].write_bytes("# réglages\r\nstart_budget = 500\r\n".encode(encoding))
    assert settings.load(find(repo)).start_budget == 500


FAULTS = {
    "syntax": ("journal = true\nstart_budget = ", "not valid TOML"),
    "type": ("start_budget = 'lots'", "`start_budget`"),
    "range": ("start_budget = -1", "`start_budget`"),
    "name": ("startbudget = 5", "no setting `startbudget`"),
    "size": ("#" * 300_000, "larger than the limit"),
    "nesting": ("topics = " + "[" * 100_000, "not valid TOML"),
}


@pytest.mark.parametrize("name", FAULTS)
def test_a_fault_names_the_file_and_the_cause(files, repo, name):
    text, cause = FAULTS[name]
    files[1].write_text(text)
    with pytest.raises(SetupError) as caught:
        settings.load(find(repo))
    assert cause in str(caught.value) and str(files[1]) in str(caught.value)
