"""Shortening a hook's start, most of which is spent importing some sixty small modules."""

from __future__ import annotations

import _collections_abc
import gc
import marshal
import os
import sys
from _frozen_importlib import ModuleSpec
from _frozen_importlib_external import MAGIC_NUMBER

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType, ModuleType

_SOURCE_ROOT = os.path.dirname(os.path.dirname(os.path.dirname(__file__)))
_TAG = sys.implementation.cache_tag
_READING = os.O_RDONLY | getattr(os, "O_BINARY", 0)
_MOST_BYTES = 64 * 1024


def begin() -> None:
    gc.disable()  # the process ends before there is any garbage worth collecting
    sys.meta_path.insert(0, _CompiledModules())


def import_apsw() -> None:
    """Import it without `collections`, which takes longer, and is only its way to `Mapping`."""
    if "collections" in sys.modules:
        return
    stand_ins = {"collections": type(sys)("collections"), "collections.abc": _collections_abc}
    sys.modules.update(stand_ins)
    try:
        import apsw  # noqa: F401
    except (AttributeError, ImportError):
        pass  # this release wants more, and will be imported in the usual way
    finally:
        for name in stand_ins:
            del sys.modules[name]


class _CompiledModules:
    """Loads our modules straight from their bytecode, in half the time that a search takes.

    A module whose bytecode is missing or out of date is left to the usual importer.
    """

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        if not name.startswith("tideover."):
            return None
        stem = f"{_SOURCE_ROOT}{os.sep}{name.replace('.', os.sep)}"
        for source in (stem, f"{stem}{os.sep}__init__"):
            if code := _bytecode(source):
                spec = ModuleSpec(name, self, origin=f"{source}.py", loader_state=code)  # type: ignore[arg-type]
                spec.submodule_search_locations = None if source is stem else [stem]
                return spec
        return None

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        assert module.__spec__
        module.__file__ = module.__spec__.origin
        exec(module.__spec__.loader_state, vars(module))


def _bytecode(source: str) -> CodeType | None:
    folder, _, name = source.rpartition(os.sep)
    try:
        status = os.stat(f"{source}.py")
        descriptor = os.open(f"{folder}/__pycache__/{name}.{_TAG}.pyc", _READING)
    except OSError:
        return None
    data = os.read(descriptor, _MOST_BYTES)
    os.close(descriptor)
    # The header of PEP 552: the interpreter's version, no flags, the source's time and size.
    stamps = (int(status.st_mtime) & 0xFFFFFFFF) << 32 | status.st_size << 64
    if len(data) == _MOST_BYTES or data[:16] != MAGIC_NUMBER + stamps.to_bytes(12, "little"):
        return None
    code: CodeType = marshal.loads(data[16:])
    return code
