"""Runs a hook with an importer of its own, since most of a hook's time goes on imports.

Python's importer searches folders, takes locks and builds a spec for each of some sixty small
modules. This one knows where ours are. The launcher runs this file before `tideover` is imported.
"""

import _collections_abc
import builtins
import marshal
import os
import sys
from _frozen_importlib_external import MAGIC_NUMBER, SourceFileLoader

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from types import CodeType
    from typing import Any

_SOURCE_ROOT = __file__.rsplit(os.sep, 3)[0]
_TAG = sys.implementation.cache_tag
_READING = os.O_RDONLY | getattr(os, "O_BINARY", 0)
_Module = type(sys)


class _Future:
    """The compiler has acted on `from __future__ import annotations`. Only the name is wanted."""

    annotations = None


def _import(
    name: str,
    globals: "Any" = None,
    locals: "Any" = None,
    fromlist: "Sequence[str] | None" = None,
    level: int = 0,
) -> "Any":
    """What `import` calls in our modules. Those of others keep Python's `__import__`."""
    if name == "__future__":
        return _Future
    if name == "apsw":
        _import_apsw()
    if name.partition(".")[0] != "tideover":
        return __import__(name, globals, locals, fromlist or (), level)
    module = _module(name)
    if not fromlist:
        return sys.modules["tideover"]
    if "__path__" in (names := vars(module)):
        for each in fromlist:
            if each not in names:
                _module(f"{name}.{each}")
    return module


_BUILTINS = {**vars(builtins), "__import__": _import}


def _module(name: str) -> "Any":
    if name in sys.modules:
        return sys.modules[name]
    parent, _, child = name.rpartition(".")
    package = parent and _module(parent)
    if name in sys.modules:  # the package has imported it
        return sys.modules[name]
    module = _Module(name)
    stem = f"{_SOURCE_ROOT}{os.sep}{name.replace('.', os.sep)}"
    try:
        status = os.stat(source := f"{stem}.py")
    except FileNotFoundError:
        status = os.stat(source := f"{stem}{os.sep}__init__.py")
        module.__path__ = [stem]
    code = _bytecode(source, status) or SourceFileLoader(name, source).get_code(name)
    assert code
    vars(module).update(__file__=source, __builtins__=_BUILTINS)
    sys.modules[name] = module
    try:
        exec(code, vars(module))
    except BaseException:
        del sys.modules[name]
        raise
    if package:
        setattr(package, child, module)
    return module


def _bytecode(source: str, status: os.stat_result) -> "CodeType | None":
    """None if it is missing or out of date."""
    folder, _, name = source.rpartition(os.sep)
    try:
        descriptor = os.open(f"{folder}/__pycache__/{name[:-3]}.{_TAG}.pyc", _READING)
    except OSError:
        return None
    data = os.read(descriptor, most := 4096 + 4 * status.st_size)
    os.close(descriptor)
    # The header of PEP 552: the interpreter's version, no flags, the source's time and size.
    stamps = (int(status.st_mtime) & 0xFFFFFFFF) << 32 | status.st_size << 64
    if len(data) == most or data[:16] != MAGIC_NUMBER + stamps.to_bytes(12, "little"):
        return None
    code: CodeType = marshal.loads(memoryview(data)[16:])
    return code


def _import_apsw() -> None:
    """Import it without `collections`, which takes longer, and is only its way to `Mapping`."""
    if "apsw" in sys.modules or "collections" in sys.modules:
        return
    stand_ins = {"collections": _Module("collections"), "collections.abc": _collections_abc}
    sys.modules.update(stand_ins)
    try:
        import apsw  # noqa: F401
    except (AttributeError, ImportError):
        pass  # this release wants more, and will be imported in the usual way
    finally:
        for name in stand_ins:
            del sys.modules[name]


if __name__ == "__main__":
    _module("tideover.lifecycle.hook").main(sys.argv[1])
