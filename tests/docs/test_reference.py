from docs import make_reference


def test_the_reference_matches_the_code():
    assert make_reference.PAGE.read_text("utf-8") == make_reference.render()


def test_every_method_and_route_says_what_it_does():
    lines = make_reference.PAGE.read_text("utf-8").splitlines()
    assert [line for line in lines if line.endswith("|  |")] == []


def test_every_command_has_help_with_an_example():
    commands = dict(make_reference.leaf_commands())
    assert "tideover task claim" in commands
    assert [name for name, command in commands.items() if "Example:" not in command.help] == []
