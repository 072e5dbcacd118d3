import os
import subprocess

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=50,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("seeded")

_REDIRECTING_PREFIXES = ("TIDEOVER_", "CLAUDE", "CODEX", "GEMINI", "COPILOT", "CURSOR", "XDG_")


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """A fresh HOME for every test, so that none can touch the real one."""
    folder = tmp_path_factory.mktemp("home")
    for name in list(os.environ):
        if name.startswith(_REDIRECTING_PREFIXES) and not name.startswith("TIDEOVER_TEST_"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("USERPROFILE", str(folder))
    monkeypatch.setenv("APPDATA", str(folder / "AppData" / "Roaming"))
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_NAME", "Test")
        monkeypatch.setenv(f"GIT_{role}_EMAIL", "test@example.com")
    return folder


@pytest.fixture
def repo(tmp_path, monkeypatch):
    """An empty git repository, which is also the current folder."""
    folder = tmp_path / "my repo"
    subprocess.run(["git", "init", "--quiet", "--initial-branch=main", folder], check=True)
    monkeypatch.chdir(folder)
    return folder
