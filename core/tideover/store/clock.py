"""A hybrid logical clock: stamps sort by time, and never run backwards when the time does."""

import os
import time

from tideover.base import files
from tideover.base.digests import digest
from tideover.base.home import home
from tideover.base.locks import Lock
from tideover.store.connection import Store

_COUNTER_BITS = 16
_TICK_DIGITS = 16
#: A stamp further ahead than this comes from a wrong clock, and does not drag ours along.
_MAX_LEAD_SECONDS = 24 * 3600


def next_stamp(store: Store, *, after: str = "") -> str:
    """Return a stamp later than any that this store has made, and later than `after`."""
    tick = max(_tick_at(time.time()), int(store.meta("clock") or 0) + 1)
    store.set_meta("clock", tick)
    if after:
        tick = max(tick, _tick_of(after) + 1)
    return f"{tick:0{_TICK_DIGITS}x}-{device(store)}"


def observe(store: Store, stamp: str) -> None:
    """Move the clock past a stamp from elsewhere."""
    if int(store.meta("clock") or 0) < _tick_of(stamp) < _tick_at(time.time() + _MAX_LEAD_SECONDS):
        store.set_meta("clock", _tick_of(stamp))


def seconds(stamp: str) -> float:
    return (_tick_of(stamp) >> _COUNTER_BITS) / 1000


def first_stamp(moment: float) -> str:
    """Return what sorts before the stamps of a moment, and after all earlier ones."""
    return f"{_tick_at(moment):0{_TICK_DIGITS}x}"


def device_of(stamp: str) -> str:
    return stamp[_TICK_DIGITS + 1 :]


def is_stamp(text: str) -> bool:
    tick, _, name = text.partition("-")
    well_sized = len(tick) == _TICK_DIGITS and tick < "7" and 0 < len(name) <= 32
    return well_sized and not (tick + name).strip("0123456789abcdef")


_devices: dict[tuple[str, str], str] = {}


def device(store: Store) -> str:
    """Name this copy of the store. A copy in another folder or on another machine differs."""
    path = home("device")
    if (path, store.folder) not in _devices:
        if not os.path.exists(path):
            with Lock(path + ".lock", 10):
                if not os.path.exists(path):
                    files.write_atomically(path, os.urandom(16).hex().encode())
        machine = (files.read_if_present(path) or b"").hex()
        _devices[path, store.folder] = digest(machine, store.folder)[:12]
    return _devices[path, store.folder]


def _tick_at(moment: float) -> int:
    return int(moment * 1000) << _COUNTER_BITS


def _tick_of(stamp: str) -> int:
    return int(stamp[:_TICK_DIGITS], 16)
