"""A driver for each harness that can run here. `driver.Driver` is their interface."""

from tests.rigs.drivers.claude import Claude
from tests.rigs.drivers.codex import Codex
from tests.rigs.drivers.gemini import Gemini

DRIVERS = {"claude": Claude, "codex": Codex, "gemini": Gemini}
