"""`score_many`: a caller's file, DataFrame or records, with the results beside its rows."""

import json
import os
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from inspect import currentframe
from itertools import accumulate, takewhile
from pathlib import Path
from traceback import walk_stack
from typing import Any

import numpy as np
import pandas as pd

from clozeplaus.batches import run
from clozeplaus.errors import InputError
from clozeplaus.formats.items import ItemFile, Place, read_item_file
from clozeplaus.formats.options import ANY_SCALE, Assigned, Caller, ReadOptions
from clozeplaus.formats.rows import quoted
from clozeplaus.formats.writing import write_table
from clozeplaus.items import MAX_FILLERS
from clozeplaus.progress import Progress, silent
from clozeplaus.results import ENSEMBLE, FillerResult, Result, VerdictRule

Given = pd.DataFrame | Iterable[Mapping[str, Any]] | str | os.PathLike[str]

_WANTED = (
    "Give the items as a DataFrame, a file’s path, or a list of records such as "
    '{"sentence": "Bake the ___.", "fillers": ["cake", "car"]}.'
)


def score_many(
    items: Given,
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
    source = read(items, options)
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


@dataclass(frozen=True)
class Source:
    """`rows` are the caller's, and `numbers` says what `file.places` calls each of them."""

    file: ItemFile
    rows: pd.DataFrame
    numbers: pd.Index

    def with_results(self, results: Sequence[Result], warn: Callable[[str], None]) -> pd.DataFrame:
        """A row for each filler, in the order of the input, even where items' rows are mixed."""
        numbers = [place.row for place in self.file.places]
        positions = self.numbers.get_indexer(pd.Index(numbers))
        if left_out := len(self.rows) - len(set(numbers)):
            warn(f"Rows left out, as they are empty, repeat a filler or lack a pair: {left_out:,}.")
        order = np.argsort(positions, kind="stable")
        own = self.rows.iloc[positions[order]]
        if isinstance(self.rows.index, pd.RangeIndex) and not own.index.is_unique:
            own = own.reset_index(drop=True)
        scored = _of_places(results, self.file.places)
        if conditions := [place.condition for place in self.file.places if place.condition]:
            scored.insert(0, "version" if "condition" in own else "condition", conditions)
        return beside(own, scored.iloc[order], warn)


def read(given: Given, options: ReadOptions, *, distinct_ids: bool = False) -> Source:
    """A file's cells stay text. A DataFrame keeps its types and its index.

    With `distinct_ids`, which a submission needs, the items are those that a study would read.
    """
    options = replace(options, scale=ANY_SCALE)
    if isinstance(given, str | os.PathLike):
        path = Path(given).expanduser()
        file = read_item_file(path, "", options, only_to_score=not distinct_ids, keep_cells=True)
        rows = pd.DataFrame(list(file.cells.values()), dtype="str")
        return Source(file, rows, pd.Index(list(file.cells)))
    frame = given if isinstance(given, pd.DataFrame) else _frame(given)
    if not len(frame):
        return Source(ItemFile(), frame, pd.RangeIndex(0))
    # Through the reader of files, so that headings, checks and messages are the same.
    file = read_item_file(_as_json(frame), "the items", options, only_to_score=not distinct_ids)
    return Source(file, frame, pd.RangeIndex(1, len(frame) + 1))


def _as_json(rows: pd.DataFrame) -> bytes:
    headings = pd.Index([str(name) for name in rows.columns])
    if headings.has_duplicates:
        raise InputError(f"Two columns are called {quoted(headings[headings.duplicated()][0])}.")
    records = [
        dict(zip(headings, map(_cell, row), strict=True))
        for row in rows.itertuples(index=False, name=None)
    ]
    return json.dumps(records).encode()


def _frame(records: object) -> pd.DataFrame:
    if isinstance(records, Mapping) or not isinstance(records, Iterable):
        raise InputError(_WANTED)
    listed = list(records)
    if not all(isinstance(record, Mapping) for record in listed):
        raise InputError(_WANTED)
    return pd.DataFrame([dict(record) for record in listed])


def _cell(value: Any) -> str | list[Any]:
    if isinstance(value, list | tuple | set | np.ndarray):
        return [_cell(one) for one in (sorted(value, key=str) if isinstance(value, set) else value)]
    if pd.api.types.is_scalar(value) and pd.isna(value):
        return ""
    # pandas makes floats of whole numbers in a column that has gaps.
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def of_results(results: Sequence[Result]) -> pd.DataFrame:
    """filler, the answering model's score and verdict, each model's values, and the item's notes.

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


def _of_places(results: Sequence[Result], places: Sequence[Place]) -> pd.DataFrame:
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
