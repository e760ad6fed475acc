"""Items from a file, a DataFrame or records, with the caller's own row for each filler."""

import json
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from clozeplaus.batches import layout, table
from clozeplaus.errors import InputError
from clozeplaus.formats.items import ItemFile, read_item_file
from clozeplaus.formats.options import ReadOptions
from clozeplaus.formats.rows import quoted
from clozeplaus.formats.tables import named, read_bytes
from clozeplaus.items import Item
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
    """`rows` are the caller's, and `numbers` says what `file.places` calls each of them.

    `items` are what must be scored, and `places` has the place there of each filler of `file`.
    """

    file: ItemFile
    rows: pd.DataFrame
    numbers: pd.Index
    items: list[Item]
    places: list[layout.Place]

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
        return table.beside(own, table.of_places(results, self.places).iloc[order], warn)


def read(given: Given, options: ReadOptions, *, distinct_ids: bool = False) -> Source:
    """A file's cells stay text. A DataFrame keeps its types and its index.

    With `distinct_ids`, which a submission needs, the items are those that a study would read.
    """
    options = replace(options, scale=ANY_SCALE)
    if isinstance(given, str | os.PathLike):
        path, frame = Path(given).expanduser(), None
        with named(path.name) as name:
            content = read_bytes(path)  # once, since it may be a pipe
    else:
        frame = given if isinstance(given, pd.DataFrame) else _frame(given)
        if not len(frame):
            return Source(ItemFile([], [], [], False, [], {}), frame, pd.RangeIndex(0), [], [])
        # Through the reader of files, so that headings, checks and messages are the same.
        name, content = "the items", _as_json(frame)
    found = layout.Layout(options, None) if distinct_ids else layout.of(content, name, options)
    file = read_item_file(content, name, found.options, keep_cells=frame is None)
    scored = layout.as_read(file) if found.ids is None else layout.joined(file, found.ids)
    if frame is not None:
        return Source(file, frame, pd.RangeIndex(1, len(frame) + 1), *scored)
    rows = pd.DataFrame(list(file.cells.values()), dtype="str")
    return Source(file, rows, pd.Index(list(file.cells)), *scored)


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
