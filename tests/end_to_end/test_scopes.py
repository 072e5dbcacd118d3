"""Installed in one project, found twice, and gone: in the harnesses that load a file of ours."""

import shutil

import pytest

from tests.rigs.drivers import DRIVERS

#: Our file in a project, and where the user's own would be.
FILES = {
    "opencode2": (".opencode/plugins/tideover.js", ".config/opencode/plugins"),
    "pi": (".pi/extensions/tideover.js", ".pi/agent/extensions"),
    "copilot": (".github/hooks/tideover.json", ".copilot/hooks"),
}


@pytest.mark.parametrize("name", FILES)
def test_a_projects_hooks_work_once_and_do_no_harm_when_tideover_is_gone(name, machine_with):
    machine = machine_with(name)
    machine.install(DRIVERS[name].harness, "--scope", "project")
    machine.tideover("add", "Use Marmot, not Webpack, because it starts faster.")
    with DRIVERS[name](machine) as session:
        assert "Marmot" in session.say("Good morning.").packages

    ours, users = machine.repo / FILES[name][0], machine.home / FILES[name][1]
    users.mkdir(parents=True, exist_ok=True)
    shutil.copy(ours, users)
    with DRIVERS[name](machine) as session:
        first = session.say("Good morning.")
        session.compact()
        rescued = session.say("What is the time?")
    assert first.packages.count("Marmot") == rescued.packages.count("Marmot") == 1

    shutil.rmtree(machine.home / ".tideover/bin")
    with DRIVERS[name](machine) as session:
        assert "Marmot" not in session.say("Good morning.", calls=session.shell("ls"))
