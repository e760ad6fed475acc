"""`clozeplaus.score_many`."""

from collections.abc import Mapping, Sequence
from contextlib import nullcontext

import pandas as pd

from clozeplaus.batches import feedback, run, sources
from clozeplaus.errors import InputError
from clozeplaus.formats.options import ReadOptions
from clozeplaus.progress import silent
from clozeplaus.results import VerdictRule


def score_many(
    items: sources.Given,
    models: Sequence[str] | None = None,
    *,
    rule: str = "balanced",
    columns: Mapping[str, str] | None = None,
    scheduler: str | None = None,
    progress: bool = True,
) -> pd.DataFrame:
    """Score a DataFrame, records or a file of items, laid out like any items file.

    Returns a row for each filler, in input order: the caller's columns, `filler`, `score`,
    `verdict`, each model's values and `notes`. `columns` says which column has which role, as in
    {"sentence": "Stem"}. `scheduler` is a Dask scheduler's address. A call that is interrupted
    goes on from there when it is repeated.
    """
    if rule not in tuple(VerdictRule):
        raise InputError(f"There is no rule “{rule}”. Choose one of: {', '.join(VerdictRule)}.")
    source = sources.read(items, ReadOptions(columns=tuple((columns or {}).items())))
    for note in source.file.notes:
        feedback.warn(note)
    with (
        feedback.bars() if progress else nullcontext(silent) as report,
        run.scored(
            source.file.items,
            models,
            rule=VerdictRule(rule),
            scheduler=scheduler,
            progress=report,
            warn=feedback.warn,
        ) as results,
    ):
        return source.with_results(results, feedback.warn)
