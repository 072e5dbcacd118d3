"""Reading a transcript as the store does."""

from tideover.harnesses import registry


class Reading:
    """Keeps a cursor, drops withdrawn turns and ignores keys that it has seen."""

    def __init__(self, path, harness=""):
        self.path = str(path)
        self.reader = registry.transcript(harness or registry.recognise(self.path))
        self.cursor, self.batches, self._turns = "", [], {}
        self.more()

    def more(self):
        """Read on, and return the texts that the reader yielded this time."""
        batches = list(self.reader.read(self.path, self.cursor))
        for batch in batches:
            self.cursor = batch.cursor
            for key in batch.withdrawn:
                self._turns.pop(key, None)
            for turn in batch.turns:
                self._turns.setdefault(turn.key, turn)
        self.batches += batches
        return [turn.text for batch in batches for turn in batch.turns]

    @property
    def turns(self):
        return list(self._turns.values())

    @property
    def texts(self):
        return [turn.text for turn in self.turns]

    @property
    def said(self):
        return [(turn.role, turn.form, turn.text) for turn in self.turns]

    def all(self, field):
        return [item for batch in self.batches for item in getattr(batch, field)]

    def skipped(self, cause):
        return sum(batch.skipped.get(cause, 0) for batch in self.batches)
