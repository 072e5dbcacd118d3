"""The three bodies of text that can be searched."""

TOKENIZER = ("porter", "unicode61", "remove_diacritics", "2", "categories", "L* N* M*")


class Corpus:
    """A table with the columns `n` and `text`, and the indexes that know its rows by `n`."""

    def __init__(self, table: str, item: str) -> None:
        self.table = table
        self.words = f"{item}_words"
        self.vectors = f"{item}_vectors"


MEMORIES = Corpus("memories", "memory")
TURNS = Corpus("turns", "turn")
COMMITS = Corpus("commits", "commit")
CORPORA = (MEMORIES, TURNS, COMMITS)
