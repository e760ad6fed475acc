"""What is slow to load stays in memory, up to a limit. The least recently used goes first."""

import gc
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from clozeplaus import settings
from clozeplaus.models.compute_lock import COMPUTE_LOCK

T = TypeVar("T")

# Each value with its size in bytes, least recently used first.
_loaded: dict[Hashable, tuple[Any, int]] = {}


def resident(
    key: Hashable, load: Callable[[], T], size: Callable[[T], int], expected: int = 0
) -> T:
    """The value under `key`, loaded if need be. Room for `expected` bytes is made beforehand.

    The value asked for always stays, even if it is larger than the limit.
    """
    with COMPUTE_LOCK:
        entry = _loaded.pop(key, None)
        if entry is None:
            _make_room(expected)
            loaded = load()
            entry = (loaded, size(loaded))
            _make_room(entry[1])
        _loaded[key] = entry
        value: T = entry[0]
        return value


def unload_all() -> None:
    with COMPUTE_LOCK:
        _loaded.clear()
        gc.collect()


def _make_room(needed: int) -> None:
    limit, count = settings.current().memory_megabytes * 1_000_000, len(_loaded)
    while _loaded and needed + sum(size for _, size in _loaded.values()) > limit:
        del _loaded[next(iter(_loaded))]
    if len(_loaded) < count:
        gc.collect()  # a network's modules refer to each other
