"""Which heading means which field, and where in a table the headings stand."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

from clozeplaus.errors import InputError
from clozeplaus.formats.limits import MAX_COLUMNS, check_limit
from clozeplaus.formats.rows import Cell, Grid, quoted

HEADER_WITHIN_ROWS = 50

_NUMBERED = re.compile(r"(\D+)(\d{1,4})")


@dataclass(frozen=True)
class Header:
    number: int
    headings: list[str]


@dataclass(frozen=True)
class Schema:
    """`spellings` gives each field's headings, in small letters with no spaces, the best first.

    A field that ends in # is numbered: "filler#" yields filler1, filler2 and so on. A table needs
    one field out of each group in `required`.
    """

    spellings: Mapping[str, Sequence[str]]
    required: Sequence[Sequence[str]]
    advice: str

    def columns(self, headings: Sequence[str]) -> dict[str, int]:
        """Each field's position among `headings`."""
        check_limit(len(headings), MAX_COLUMNS, "columns")
        best: dict[str, tuple[int, int]] = {}
        for rank, position, field in sorted(self._matches(headings)):
            first_rank, first = best.setdefault(field, (rank, position))
            if first_rank == rank and first != position:
                raise InputError(
                    f"Columns {first + 1} and {position + 1} are both called "
                    f"{quoted(headings[position])}. Rename or number them."
                )
        return {field: position for field, (_, position) in best.items()}

    def missing(self, headings: Sequence[str]) -> list[str]:
        found = {re.sub(r"\d+", "#", field) for _, _, field in self._matches(headings)}
        return [group[0] for group in self.required if found.isdisjoint(group)]

    def likeliest(self, headers: Iterable[Header]) -> Header:
        """The first of `headers` with the fewest fields missing, and then the most fields known."""
        return min(
            headers,
            key=lambda one: (len(self.missing(one.headings)), -len(self._matches(one.headings))),
            default=Header(0, []),
        )

    def find_header(self, grid: Grid) -> Header:
        """Read up to the header. If there is none, return the row that came closest."""
        tried = []
        filled = ((n, cells) for n, cells in grid if isinstance(cells, list) and trimmed(cells))
        for number, cells in islice(filled, HEADER_WITHIN_ROWS):
            headings = [cell.strip() if isinstance(cell, str) else "" for cell in trimmed(cells)]
            if not self.missing(headings):
                return Header(number, headings)
            tried.append(Header(number, headings))
        return self.likeliest(tried)

    def require(self, headings: Sequence[str]) -> None:
        if not headings:
            raise InputError(f"It holds no table. {self.advice}")
        if missing := self.missing(headings):
            raise InputError(
                f"It has no column {' or '.join(map(quoted, missing))}. Its headings seem to be "
                f"{', '.join(map(quoted, headings[:12]))}. {self.advice}"
            )

    def _matches(self, headings: Sequence[str]) -> list[tuple[int, int, str]]:
        """(how good the spelling is, position, field) for each heading that is known."""
        matches = []
        for position, heading in enumerate(headings[:MAX_COLUMNS]):
            word = re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", heading[:100]).lower())
            number = ""
            if found := _NUMBERED.fullmatch(word):
                word, number = found[1], str(int(found[2]))
            for field, words in self.spellings.items():
                if word in words and field.endswith("#") == bool(number):
                    matches.append((words.index(word), position, field.replace("#", number)))
        return matches


def trimmed(cells: Sequence[Cell]) -> Sequence[Cell]:
    """`cells` without the empty ones at the end."""
    end = len(cells)
    while end and isinstance(last := cells[end - 1], str) and not last.strip():
        end -= 1
    return cells[:end]
