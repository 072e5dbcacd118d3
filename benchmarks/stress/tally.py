"""What a part of the run did, and what went wrong."""

import threading
from collections import Counter, defaultdict


class Tally:
    def __init__(self):
        self._done = Counter()
        self._wrong = defaultdict(list)
        self._lock = threading.Lock()

    def count(self, name, amount=1):
        with self._lock:
            self._done[name] += amount

    def most(self, name, amount):
        self._done[name] = max(self._done[name], amount)

    def none(self, name, found):
        """Note things of which there should be none."""
        with self._lock:
            self._wrong[name] += found

    def unless(self, holds, name, where):
        self.none(name, [] if holds else [where])

    def contents(self):
        return self._done, self._wrong

    def add(self, done, wrong):
        self._done.update(done)
        for name, found in wrong.items():
            self.none(name, found)

    @property
    def wrong(self):
        return sum(map(len, self._wrong.values()))

    def __str__(self):
        lines = [f"  {amount:>9,g}  {name}" for name, amount in self._done.items()]
        for name, found in self._wrong.items():
            lines.append(f"  {len(found):>9,}  {name}")
            examples = [*dict.fromkeys(map(str, found))][:6]
            lines += [f"{'':15}! {example[:400]}" for example in examples]
        return "\n".join(lines)
