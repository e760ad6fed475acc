"""Progress bars and warnings for callers in Python, whether in a notebook or on a terminal."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from clozeplaus.progress import Progress


def warn(message: str) -> None:
    warnings.warn(message, stacklevel=3)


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
