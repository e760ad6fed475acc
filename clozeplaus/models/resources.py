"""Sharing the machine between requests: whose pass runs next, and what stays in memory."""

import gc
import threading
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from clozeplaus import settings


class _ThreadState(threading.local):
    depth = 0
    in_request = False
    background = False


class ComputeLock:
    """Re-entrant, and first come, first served. Background threads wait for all other requests.

    One pass already uses every core, and two threads on Apple's MPS at once can abort the process.
    """

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._own = _ThreadState()
        self._held = False
        self._waiting: list[tuple[bool, int]] = []
        self._tickets = 0
        self._requests = 0

    def __enter__(self) -> None:
        if not self._own.depth:
            self._acquire()
        self._own.depth += 1

    def __exit__(self, *_: object) -> None:
        # Already 0 if an interruption ended `give_way` while it was waiting.
        if self._own.depth:
            self._own.depth -= 1
            if not self._own.depth:
                self._release()

    @contextmanager
    def request(self, *, background: bool) -> Iterator[None]:
        """Mark a whole request, so that background work does not slip in between its passes."""
        if self._own.in_request:
            yield
            return
        self._own.in_request, self._own.background = True, background
        with self._changed:
            self._requests += not background
        try:
            yield
        finally:
            self._own.in_request = self._own.background = False
            with self._changed:
                self._requests -= not background
                self._changed.notify_all()

    def give_way(self) -> None:
        """In a background thread that holds the lock, pause here while anyone else wants it."""
        if not (self._own.background and self._own.depth):
            return
        with self._changed:
            wanted = self._requests or any(not background for background, _ in self._waiting)
        if wanted:
            depth, self._own.depth = self._own.depth, 0
            self._release()
            # Ahead of other background work, so that only one pass is ever left half done.
            self._acquire(first=True)
            self._own.depth = depth

    def _acquire(self, *, first: bool = False) -> None:
        background = self._own.background
        with self._changed:
            self._tickets += 1
            ticket = (background, 0 if first else self._tickets)
            self._waiting.append(ticket)
            try:
                while self._held or min(self._waiting) != ticket or (background and self._requests):
                    self._changed.wait()
                self._held = True
            finally:
                self._waiting.remove(ticket)
                self._changed.notify_all()

    def _release(self) -> None:
        with self._changed:
            self._held = False
            self._changed.notify_all()


COMPUTE_LOCK = ComputeLock()


T = TypeVar("T")

# Each value with its size in bytes, least recently used first.
_loaded: dict[Hashable, tuple[Any, int]] = {}


def resident(
    key: Hashable, load: Callable[[], T], size: Callable[[T], int], expected: int = 0
) -> T:
    """The value under `key`, loaded if need be. Room for `expected` bytes is made beforehand.

    The least recently used goes first. The value asked for always stays, even past the limit.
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
