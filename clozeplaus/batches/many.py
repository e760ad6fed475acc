"""`clozeplaus.score_many`."""

import re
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
    columns: Mapping[str, str | Sequence[str]] | None = None,
    last_word: bool = False,
    na_empty: bool = False,
    scheduler: str | None = None,
    progress: bool = True,
) -> pd.DataFrame:
    """Score a DataFrame, records or a file of items, laid out like any items file.

    Returns a row for each filler, in input order: the caller's columns, `filler`, `score`,
    `verdict`, each model's values and `notes`. `columns` says which column has which role, as in
    {"sentence": "Stem"}; `last_word` and `na_empty` are the flags of `predict`. `scheduler` is a
    Dask scheduler's address. A call that is interrupted goes on from there when it is repeated.
    """
    verdict_rule = VerdictRule.named(rule)
    try:
        source = sources.read(items, ReadOptions(_roles(columns), last_word, na_empty))
    except InputError as error:
        raise InputError(_with_arguments(str(error))) from None
    for note in source.file.notes:
        feedback.warn(_with_arguments(note))
    with (
        feedback.bars() if progress else nullcontext(silent) as report,
        run.scored(
            source.items,
            models,
            rule=verdict_rule,
            scheduler=scheduler,
            progress=report,
            warn=feedback.warn,
        ) as results,
    ):
        return source.with_results(results, feedback.warn)


def _roles(columns: Mapping[str, str | Sequence[str]] | None) -> tuple[tuple[str, str], ...]:
    if not isinstance(columns, Mapping | None):
        raise InputError('Give `columns` as roles and headings, such as {"sentence": "Stem"}.')
    return tuple(
        (str(role), str(heading))
        for role, given in (columns or {}).items()
        for heading in (given if pd.api.types.is_list_like(given) else [given])
    )


def _with_arguments(message: str) -> str:
    """The reader's advice names the flags of a command. This names the arguments instead."""
    message = re.sub(r"`--column (\w+)=([^`]*)`", r'`columns={"\1": "\2"}`', message)
    message = message.replace("`--last-word`", "`last_word=True`")
    return message.replace("`--na-empty`", "`na_empty=True`")
