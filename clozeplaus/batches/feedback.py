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
    """One bar on standard error. A step within it, such as a download, is named beside it.

    A notebook cannot move the cursor up, so nested bars would each leave lines behind.
    """
    from tqdm import tqdm

    bar: Any = None

    def report(label: str, done: int, total: int) -> None:
        nonlocal bar
        if bar is None:
            bar = tqdm(desc=label, total=total, initial=done, leave=total > done)
        if label != bar.desc:
            step = f"{label}: {done / total:.0%}" if done < total else ""
            if step != bar.postfix:
                bar.set_postfix_str(step)
            return
        bar.update(done - bar.n)
        if done >= total:
            bar.close()
            bar = None

    try:
        yield report
    finally:
        if bar is not None:
            bar.close()
