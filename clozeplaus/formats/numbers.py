"""Ratings and gold scores in cells, and what to say when a file is on another scale."""

import math
import re
import unicodedata
from dataclasses import dataclass

from clozeplaus.errors import InputError
from clozeplaus.formats.rows import FileRow, quoted
from clozeplaus.rating_scale import HIGHEST, LOWEST, RatingScale

_NUMBER = r"[-+]?\d+(?:[.,]\d*)?(?:[eE][+-]?\d+)?"
_LABEL = r"[^\W\d_]\D*"
# "5", "5 - very plausible", "5 (very plausible)" or "Very plausible (5)".
_LABELLED = re.compile(
    rf"({_NUMBER})(?:[\s\-–—=:()]+{_LABEL})?|\(({_NUMBER})\)\s*{_LABEL}"
    rf"|{_LABEL}?(?:\(|\s)({_NUMBER})\)?"
)
_MISSING = frozenset(("", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", "-", "."))


def is_missing(text: str) -> bool:
    """Whether this is how R, pandas, SPSS or a person leaves a number out."""
    return text.lower() in _MISSING


def number(text: str) -> float | None:
    """The number that `text` spells, with a decimal point or comma, and perhaps with its label."""
    found = _LABELLED.fullmatch(unicodedata.normalize("NFKC", text[:200]))
    value = float(found[found.lastindex or 0].replace(",", ".")) if found else math.nan
    return value if math.isfinite(value) else None


@dataclass
class ScaleCheck:
    """Sees each of a file's numbers, so that another scale gets one message and not one a row."""

    scale: RatingScale
    what: str
    low: float = math.inf
    high: float = -math.inf
    _outside: int = 0
    _first: str = ""

    def see(self, value: float, row: FileRow, field: str) -> None:
        self.low, self.high = min(self.low, value), max(self.high, value)
        if not self.scale.low <= value <= self.scale.high:
            self._outside += 1
            self._first = self._first or f"{quoted(f'{value:g}')} ({row.place(field)})"

    def check(self) -> None:
        if not self._outside:
            return
        seen = f"are all {self.low:g}"
        if self.low != self.high:
            seen = f"run from {self.low:g} to {self.high:g}"
        which = "The only one" if self._outside == 1 else f"The first of {self._outside:,}"
        raise InputError(
            f"Its {self.what} {seen}, but the scale is {self.scale}. {which} outside it is "
            f"{self._first}. {self._remedy()}"
        )

    def _remedy(self) -> str:
        if self.low < LOWEST or self.high > HIGHEST:
            return (
                f"Correct any typing error. A study’s scale lies within {LOWEST}–{HIGHEST}, so "
                "convert any other first."
            )
        low = min(math.floor(self.low), self.scale.low)
        high = min(max(math.ceil(self.high), low + len(self.scale.points) - 1), HIGHEST)
        slip = "If that is a typing error, correct it. " if self._outside == 1 else ""
        return (
            f"{slip}If the file is on another scale, use a study with that scale (such as "
            f"`--scale {low}-{high}`, or under Settings) and keep every row."
        )
