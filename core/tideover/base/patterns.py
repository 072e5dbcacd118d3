"""Regular expressions that are compiled once for an installation, like bytecode.

`re` compiles in Python, at up to several milliseconds a pattern, which before compaction is
more than all the matching takes. The engine's program is kept here, and handed straight back to it.
"""

import _sre  # type: ignore[import-not-found]
import marshal
import os
import re
import sys
from functools import cache

from tideover.base import files
from tideover.base.digests import digest

#: A program is good only for the very Python that made it.
_FILE = os.path.join(os.path.dirname(__file__), "__pycache__", f"{digest(sys.version)}.patterns")
_MOST_KEPT = 1000


def fixed(source: str, flags: int = 0) -> re.Pattern[str]:
    """Do as `re.compile`. The source is written to disk, so it must hold nobody's text."""
    key = (source, int(flags))
    if kept := _programs().get(key):
        try:
            return _revived(source, kept)
        except (EOFError, ValueError, TypeError, RuntimeError):
            pass  # damaged
    pattern = re.compile(source, flags)
    if os.access(os.path.dirname(_FILE), os.W_OK) and (program := _program_of(pattern, flags)):
        _keep(key, program)
    return pattern


@cache
def _programs() -> dict[tuple[str, int], bytes]:
    try:
        return dict(marshal.loads(files.read_if_present(_FILE) or b""))
    except (OSError, EOFError, ValueError, TypeError):
        return {}


def _revived(source: str, program: bytes) -> re.Pattern[str]:
    pattern: re.Pattern[str] = _sre.compile(source, *marshal.loads(program))
    return pattern


def _program_of(pattern: re.Pattern[str], flags: int) -> bytes | None:
    """This uses the insides of `re`. None if they have changed, or give another pattern."""
    names = {number: name for name, number in pattern.groupindex.items()}
    try:
        code = re._compiler._code(re._parser.parse(pattern.pattern, flags), flags)  # type: ignore[attr-defined]
        groups = (pattern.groups, dict(pattern.groupindex))
        by_number = tuple(map(names.get, range(pattern.groups + 1)))
        program = marshal.dumps((pattern.flags, list(map(int, code)), *groups, by_number))
        return program if _revived(pattern.pattern, program) == pattern else None
    except (AttributeError, TypeError, ValueError, RuntimeError):
        return None


def _keep(key: tuple[str, int], program: bytes) -> None:
    programs = _programs()
    if len(programs) >= _MOST_KEPT:  # those of earlier releases
        programs.clear()
    programs[key] = program
    try:
        files.write_atomically(_FILE, marshal.dumps(programs), private=False, sync=False)
    except OSError:
        pass  # only slower
