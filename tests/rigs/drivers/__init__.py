"""A driver for each harness that can run here. `driver.Driver` is their interface."""

from tests.rigs.drivers.claude import Claude
from tests.rigs.drivers.codex import Codex
from tests.rigs.drivers.copilot import Copilot
from tests.rigs.drivers.gemini import Gemini
from tests.rigs.drivers.opencode import OpenCode, OpenCode2
from tests.rigs.drivers.pi import Pi

DRIVERS = {
    "claude": Claude,
    "codex": Codex,
    "gemini": Gemini,
    "opencode": OpenCode,
    "opencode2": OpenCode2,
    "pi": Pi,
    "copilot": Copilot,
}
