"""The fitted weights, and the two linear scorers that use them.

The first scorer judges a sentence by its wording alone. The second judges a passage by those
scores and by its place in the conversation. Each gives two log-odds: that the text states a
memory, and that it states one that must be kept.
"""

import os
from collections.abc import Iterable, Mapping
from functools import cache
from math import exp
from typing import Any, NamedTuple

from tideover.base import quickjson
from tideover.extract import features
from tideover.extract.sentences import Sentence

WEIGHTS_FILE = os.path.join(os.path.dirname(__file__), "weights.json")
#: Weights are stored as whole numbers of this unit, which parse faster than fractions.
UNIT = 0.001
BIAS = "(bias)"


class Scorer:
    """Linear weights in four columns: memory and must-keep for the agent, then for the person."""

    def __init__(self, table: Mapping[str, Any]) -> None:
        names = table["names"]
        self._rows: dict[str, int] = dict(zip(names, range(len(names)), strict=True))
        self._columns: list[list[int]] = table["columns"]

    def _pair(self, by_person: bool) -> list[list[int]]:
        return self._columns[2:] if by_person else self._columns[:2]

    def of_flags(self, present: set[str], *, by_person: bool) -> tuple[float, float]:
        rows = [row for row in map(self._rows.get, (*present, BIAS)) if row is not None]
        memory, must = self._pair(by_person)
        return UNIT * sum([memory[row] for row in rows]), UNIT * sum([must[row] for row in rows])

    def of_values(self, values: Mapping[str, float], *, by_person: bool) -> tuple[float, float]:
        memory, must = self._pair(by_person)
        rows = self._rows
        first, second = float(memory[rows[BIAS]]), float(must[rows[BIAS]])
        for name, value in values.items():
            if (row := rows.get(name)) is not None:
                first += memory[row] * value
                second += must[row] * value
        return UNIT * first, UNIT * second

    def weight(self, name: str, *, by_person: bool) -> float:
        row = self._rows.get(name)
        return 0.0 if row is None else UNIT * self._pair(by_person)[0][row]


class Model(NamedTuple):
    wording: Scorer
    passage: Scorer
    #: A passage is kept when its worth is above this.
    threshold: float
    #: The mean of each passage feature, from which its contribution is measured.
    typical: Mapping[str, float]
    #: Terms that occur in many projects.
    common: frozenset[str]

    @classmethod
    def from_table(cls, table: Mapping[str, Any]) -> "Model":
        scorers = Scorer(table["wording"]), Scorer(table["passage"])
        return cls(*scorers, table["threshold"], table["typical"], frozenset(table["common"]))

    def score_wording(self, sentences: Iterable[Sentence], *, by_person: bool) -> None:
        for sentence in sentences:
            if not sentence.scored:
                present = features.wording_features(sentence)
                sentence.score, sentence.must = self.wording.of_flags(present, by_person=by_person)
                sentence.scored = True

    def effects(self, values: Mapping[str, float], *, by_person: bool) -> list[tuple[str, float]]:
        """How far each feature moves a passage from a typical one, the most helpful first."""
        weight, typical = self.passage.weight, self.typical
        found = [
            (name, weight(name, by_person=by_person) * (value - typical.get(name, 0.0)))
            for name, value in values.items()
        ]
        return sorted(found, key=lambda effect: (-effect[1], effect[0]))


@cache
def fitted() -> Model:
    with open(WEIGHTS_FILE, "rb") as file:
        return Model.from_table(quickjson.loads(file.read()))


def chance(log_odds: float) -> float:
    return 1 / (1 + exp(-max(-30.0, log_odds)))
