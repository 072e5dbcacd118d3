import shutil

import pytest

from tests.rigs.machine import Machine


@pytest.fixture
def machine_with(tmp_path):
    """Make a machine that has these harnesses. No hook may log a fault on it."""
    made = []

    def make(*drivers):
        made.append(Machine(tmp_path / str(len(made)), *drivers))
        return made[-1]

    yield make
    for machine in made:
        shutil.rmtree(machine.home / ".cache", ignore_errors=True)  # harnesses unpack there
        assert not machine.faults()
