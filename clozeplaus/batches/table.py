"""Results as one wide table: a row for each filler, after the caller's own columns."""

from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import Any

import pandas as pd

from clozeplaus.batches.layout import Place
from clozeplaus.formats.writing import write_table
from clozeplaus.items import MAX_FILLERS
from clozeplaus.results import ENSEMBLE, FillerResult, Result


def of_results(results: Sequence[Result]) -> pd.DataFrame:
    """filler, the ensemble's score and verdict, each model's values, and the item's notes.

    A model with a head has `NAME` (its score), `NAME_verdict` and `NAME_raw`. One without has
    `NAME_raw` and `NAME_rank`.
    """
    fillers = [filler for result in results for filler in result.fillers]
    has_head = {
        name: one.score is not None
        for result in results
        for name, one in result.fillers[0].models.items()
    }
    table = {
        "filler": pd.Series([filler.text for filler in fillers], dtype="str"),
        "score": _values(fillers, ENSEMBLE, "score"),
        "verdict": _values(fillers, ENSEMBLE, "verdict"),
    }
    for name in has_head:
        for part in ("score", "verdict", "raw") if has_head[name] else ("raw", "rank"):
            if name != ENSEMBLE:
                table[name if part == "score" else f"{name}_{part}"] = _values(fillers, name, part)
    notes = [" ".join(result.warnings()) for result in results for _ in result.fillers]
    return pd.DataFrame(table | {"notes": pd.Series(notes, dtype="str")})


def of_places(results: Sequence[Result], places: Sequence[Place]) -> pd.DataFrame:
    """The row of `of_results` for each of `places`, with ranks that hold for a whole group."""
    table = of_results(results)
    starts = [0, *accumulate(len(result.fillers) for result in results)]
    rows = [starts[place.item] + place.filler for place in places]
    groups = pd.Series({row: place.group for row, place in zip(rows, places, strict=True)})
    is_split = groups.map(groups.value_counts()) > MAX_FILLERS
    names = results[0].versions if is_split.any() else {}
    for name in (one for one in names if f"{one}_rank" in table):
        raw = table.loc[is_split, f"{name}_raw"].groupby(groups)
        ascending = name in results[0].lower_is_better
        table.loc[is_split, f"{name}_rank"] = raw.rank(method="min", ascending=ascending)
    return table.iloc[rows]


def beside(own: pd.DataFrame, scored: pd.DataFrame, warn: Callable[[str], None]) -> pd.DataFrame:
    """`own`'s columns and index, then `scored`'s columns, row by row."""
    scored = scored.set_axis(own.index)
    if "filler" in own and own["filler"].tolist() == scored["filler"].tolist():
        scored = scored.drop(columns="filler")
    renamed = {}
    for name in scored.columns.intersection(own.columns):
        renamed[name] = f"{name}_input"
        while renamed[name] in own or renamed[name] in scored:
            renamed[name] += "_input"
        warn(f"The results have a column “{name}”, so yours is kept as “{renamed[name]}”.")
    return pd.concat([own.rename(columns=renamed), scored], axis=1)


def _values(fillers: Sequence[FillerResult], model: str, part: str) -> pd.Series:
    values = [getattr(filler.models.get(model), part, None) for filler in fillers]
    if part == "verdict":
        return pd.Series([value and value.value for value in values], dtype="str")
    return pd.Series(values, dtype="Int64" if part == "rank" else "float64")


def to_bytes(table: pd.DataFrame, suffix: str) -> bytes:
    rows: list[Any] = table.astype(object).where(table.notna(), None).to_dict("records")
    return write_table(rows, suffix, list(table.columns))
