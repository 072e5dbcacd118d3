from docs import make_reference


def test_the_reference_matches_the_code():
    """It is the whole public surface. A released line may gain options, but never lose one."""
    assert make_reference.PAGE.read_text("utf-8") == make_reference.render()


def test_every_command_has_help_with_an_example():
    commands = dict(make_reference.leaf_commands())
    assert "tideover task claim" in commands
    assert [name for name, command in commands.items() if "Example:" not in command.help] == []
