"""The `tideover` command. It parses and prints; the API does the work."""


def main() -> None:
    import gc

    gc.set_threshold(50_000)  # imports and capture make many objects, and few cycles
    from tideover.cli.app import run

    run()
