"""Items from a file, a DataFrame or records, with the caller's own row for each filler."""

import json
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from clozeplaus.batches import table
from clozeplaus.errors import InputError
from clozeplaus.formats.items import ItemFile, read_item_file
from clozeplaus.formats.options import ReadOptions
from clozeplaus.formats.rows import quoted
from clozeplaus.rating_scale import HIGHEST, LOWEST, RatingScale
from clozeplaus.results import Result

Given = pd.DataFrame | Iterable[Mapping[str, Any]] | str | os.PathLike[str]

# Gold scores play no part in scoring, so they may be on any study's scale.
ANY_SCALE = RatingScale(LOWEST, HIGHEST)

_WANTED = (
    "Give the items as a DataFrame, a file’s path, or a list of records such as "
    '{"sentence": "Bake the ___.", "fillers": ["cake", "car"]}.'
)


@dataclass(frozen=True)
class Source:
    """`rows` are the caller's, and `numbers` says what `file.places` calls each of them."""

    file: ItemFile
    rows: pd.DataFrame
    numbers: pd.Index

    def with_results(self, results: Sequence[Result], warn: Callable[[str], None]) -> pd.DataFrame:
        """A row for each filler, in the order of the input, even where items' rows are mixed."""
        numbers = [number for places in self.file.places for number, _ in places]
        positions = self.numbers.get_indexer(pd.Index(numbers))
        if left_out := len(self.rows) - len(set(numbers)):
            warn(f"Rows left out, because they are empty or repeat a filler: {left_out:,}.")
        order = np.argsort(positions, kind="stable")
        own = self.rows.iloc[positions[order]]
        if isinstance(self.rows.index, pd.RangeIndex) and not own.index.is_unique:
            own = own.reset_index(drop=True)
        return table.beside(own, table.of_results(results).iloc[order], warn)


def read(given: Given, options: ReadOptions) -> Source:
    """A file's cells stay text. A DataFrame keeps its types and its index."""
    options = replace(options, scale=ANY_SCALE)
    if isinstance(given, str | os.PathLike):
        file = read_item_file(Path(given), options=options, keep_cells=True)
        rows = pd.DataFrame(list(file.cells.values()), dtype="str")
        return Source(file, rows, pd.Index(list(file.cells)))
    rows = given if isinstance(given, pd.DataFrame) else _frame(given)
    headings = pd.Index([str(name) for name in rows.columns])
    if headings.has_duplicates:
        raise InputError(f"Two columns are called {quoted(headings[headings.duplicated()][0])}.")
    if not len(rows):
        return Source(ItemFile([], [], [], False, [], {}), rows, pd.RangeIndex(0))
    # Through the reader of files, so that headings, checks and messages are the same.
    records = [
        dict(zip(headings, map(_cell, row), strict=True))
        for row in rows.itertuples(index=False, name=None)
    ]
    file = read_item_file(json.dumps(records).encode(), "the items", options)
    return Source(file, rows, pd.RangeIndex(1, len(rows) + 1))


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
