"""Progress bars and warnings for callers in Python, whether in a notebook or on a terminal."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from inspect import currentframe
from itertools import takewhile
from traceback import walk_stack
from typing import Any

from clozeplaus.progress import Progress


def warn(message: str) -> None:
    """Shown at the caller's own line, however deep in the package it arose."""
    modules = (frame.f_globals.get("__name__", "") for frame, _ in walk_stack(currentframe()))
    ours = takewhile(lambda name: name.partition(".")[0] in ("clozeplaus", "contextlib"), modules)
    warnings.warn(message, stacklevel=len(list(ours)) + 1)


@contextmanager
def bars() -> Iterator[Progress]:
    """A bar on standard error for each label."""
    from tqdm import tqdm

    shown: dict[str, Any] = {}

    def report(label: str, done: int, total: int) -> None:
        if label not in shown:
            shown[label] = tqdm(desc=label, total=total, initial=done, leave=total > done)
        shown[label].update(done - shown[label].n)
        if done >= total:
            shown.pop(label).close()

    try:
        yield report
    finally:
        for bar in shown.values():
            bar.close()
