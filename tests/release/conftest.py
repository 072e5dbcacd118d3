import pytest

from tests.release import stored
from tests.server.conftest import cluster, database_url, quick_and_apart  # noqa: F401


@pytest.fixture(params=stored.VERSIONS)
def release(request, tmp_path):
    return stored.unpack(request.param, tmp_path / "release")


@pytest.fixture
def content(release):
    with stored.at_the_time_of(release) as noted:
        yield noted


@pytest.fixture
def ada(release, content, tmp_path, monkeypatch):
    """The machine on which the release stored its fixtures."""
    monkeypatch.setenv("TIDEOVER_MODEL", "none")
    return stored.machine(release, tmp_path / "ada")
