"""`clozeplaus.score_many`, with its bar and warnings for a notebook or a terminal."""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from inspect import currentframe
from itertools import takewhile
from traceback import walk_stack
from typing import Any

import pandas as pd

from clozeplaus.batches import run, table
from clozeplaus.errors import InputError
from clozeplaus.formats.options import Assigned, Caller, ReadOptions
from clozeplaus.progress import Progress, silent
from clozeplaus.results import VerdictRule


def score_many(
    items: table.Given,
    models: Sequence[str] | None = None,
    *,
    rule: str = "balanced",
    columns: Mapping[str, str | Sequence[str]] | None = None,
    last_word: bool = False,
    na_empty: bool = False,
    pairs: bool = False,
    scheduler: str | None = None,
    progress: bool = True,
) -> pd.DataFrame:
    """Score a DataFrame, records or a file of items, laid out like any items file.

    Returns a row for each filler, in input order: the caller's columns, `filler`, `score`,
    `verdict`, each model's values and `notes`. `columns` says which column has which role, as in
    {"sentence": "Stem"}; `last_word`, `na_empty` and `pairs` are the flags of `predict`.
    `scheduler` is a Dask scheduler's address. A call that is interrupted goes on from there when
    it is repeated.
    """
    verdict_rule = VerdictRule.named(rule)
    options = ReadOptions(_roles(columns), last_word, na_empty, pairs=pairs, caller=Caller.PYTHON)
    source = table.read(items, options)
    for note in source.file.notes:
        warn(note)
    with (
        bars() if progress else nullcontext(silent) as report,
        run.scored(
            source.file.items,
            models,
            rule=verdict_rule,
            scheduler=scheduler,
            progress=report,
            warn=warn,
        ) as results,
    ):
        return source.with_results(results, warn)


def _roles(columns: Mapping[str, str | Sequence[str]] | None) -> Assigned:
    if not isinstance(columns, Mapping | None):
        raise InputError('Give `columns` as roles and headings, such as {"sentence": "Stem"}.')
    return tuple(
        (str(role), str(heading))
        for role, given in (columns or {}).items()
        for heading in (given if pd.api.types.is_list_like(given) else [given])
    )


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
