"""The `tideover` command. It parses and prints; the API does the work."""


def main() -> None:
    from tideover.cli.app import run

    run()
