import os

import pytest
from argon2 import PasswordHasher, profiles

from tests.server import rig
from tideover.server import accounts


@pytest.fixture(autouse=True)
def quick_and_apart(monkeypatch, tmp_path):
    """Machines switch the folder and `TIDEOVER_HOME`, and both are put back afterwards."""
    monkeypatch.setenv("TIDEOVER_HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(accounts, "_HASHER", PasswordHasher.from_parameters(profiles.CHEAPEST))


@pytest.fixture(scope="session")
def cluster():
    if not rig.postgres_programs():
        missing = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        missing("PostgreSQL's initdb is not installed")
    with rig.Cluster() as started:
        yield started


@pytest.fixture(params=["sqlite", "postgresql"])
def database_url(request, tmp_path):
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path / 'server' / 'server.db'}"
    return request.getfixturevalue("cluster").new_database()


@pytest.fixture
def server(database_url):
    with rig.Server(database_url) as started:
        yield started


@pytest.fixture
def owner(server):
    """The token of an organisation's owner."""
    return server.join(server.owners_link(), "Olga")


@pytest.fixture
def machine(tmp_path):
    return lambda name, **options: rig.Machine(tmp_path / name, **options)


@pytest.fixture
def team(server, machine):
    """Make an owner and a member, each with a linked clone."""

    def make(**options):
        ada, bob = machine("ada"), machine("bob", remote="https://example.com/acme/billing")
        ada.join(server.owners_link(), "Ada")
        ada.do("team.link", **options)
        bob.join(ada.do("team.invite"), "Bob")
        bob.do("team.link")
        return ada, bob

    return make
