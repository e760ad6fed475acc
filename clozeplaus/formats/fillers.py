"""A row's fillers and their gold scores, from numbered columns, one list or a single cell."""

import ast
import json
import re
import warnings
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass

from clozeplaus.errors import InputError
from clozeplaus.formats.rows import Row, on_scale, quoted

# The first of these that a cell holds is its separator, so "salt, fine | sugar" is two fillers.
_SEPARATORS = "\n|;,"
_BRACKETED = re.compile(r"""\[\s*(["'\d].*)?\]""", re.DOTALL)
_LIST_ADVICE = 'Write the list like ["salt", "sea salt"].'


@dataclass(frozen=True)
class Filler:
    """With the cell that it came from, for messages."""

    text: str
    gold: float | None
    row: Row
    field: str


class FillerReader:
    """Reads the rows of one file. `one_a_row` says that several rows make up an item."""

    def __init__(self, fields: Collection[str]) -> None:
        numbered = (field.removeprefix("filler") for field in fields)
        self._numbers = sorted(int(number) for number in numbered if number.isdigit())
        self._first_separator: tuple[str, int] | None = None
        self.one_a_row = "filler" in fields
        if self.one_a_row and (self._numbers or "fillers" in fields):
            raise InputError(
                "It has a column “filler” beside other filler columns. Number them all "
                "(filler1, filler2, …), or keep only “filler” and give each filler a row."
            )
        self.field = f"filler{self._numbers[0]}" if self._numbers else "fillers"
        if self.one_a_row:
            self.field = "filler"

    def read(self, row: Row) -> list[Filler]:
        suffixes = [""] if self.one_a_row else self._numbers
        single = [
            Filler(text, _gold(row, f"gold{end}", row.text(f"gold{end}")), row, f"filler{end}")
            for end in suffixes
            if (text := row.text(f"filler{end}"))
        ]
        listed = self._listed(row)
        if single and listed:
            row.fault("fillers", "There are numbered fillers as well. Keep one of the two.")
        return single or listed

    def _listed(self, row: Row) -> list[Filler]:
        texts = [text for text in self._list(row, "fillers") if text]
        if not texts:
            return []
        scores = [score for score in self._list(row, "gold") if score]
        if scores and len(scores) != len(texts):
            cause = f"There are {len(scores)} gold scores for {len(texts)} fillers. Give one each."
            row.fault("gold", cause)
        gold = [_gold(row, "gold", score) for score in scores] + [None] * len(texts)
        return [Filler(text, one, row, "fillers") for text, one in zip(texts, gold, strict=False)]

    def _list(self, row: Row, field: str) -> list[str]:
        cell = row.cells.get(field)
        if isinstance(cell, list):
            return [row.tidy(field, part) for part in cell]
        text = row.text(field)
        if _BRACKETED.fullmatch(text):
            parts = _literal(text)
            if parts is None:
                row.fault(field, f"{quoted(text)} is not a well-formed list. {_LIST_ADVICE}")
            return [row.tidy(field, part) for part in parts or []]
        separator = next((one for one in _SEPARATORS if one in text), "\n")
        if field == "fillers" and separator != "\n":
            self._check_same_separator(row, separator)
        return [part.strip() for part in text.split(separator)]

    def _check_same_separator(self, row: Row, separator: str) -> None:
        first, number = self._first_separator = self._first_separator or (separator, row.number)
        if separator != first:
            row.fault(
                "fillers",
                f"This list seems to be separated by “{separator}”, but that of "
                f"{row.faults.unit.lower()} {number} by “{first}”. {_LIST_ADVICE}",
            )


def _literal(text: str) -> list[str] | None:
    """A list as JSON spells it, or as Python does, which is what pandas puts in a CSV."""
    for parse in (json.loads, ast.literal_eval):
        unparsable = suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError)
        with unparsable, warnings.catch_warnings(action="ignore"):
            parts = parse(text)
            if isinstance(parts, list) and all(type(one) in (str, int, float) for one in parts):
                return [str(part) for part in parts]
    return None


def _gold(row: Row, field: str, text: str) -> float | None:
    score = on_scale(text) if text else None
    if text and score is None:
        row.fault(field, f"{quoted(text)} is not a gold score. Give a number from 1 to 5.")
    return score
