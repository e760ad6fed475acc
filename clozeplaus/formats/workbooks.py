"""Excel workbooks (xlsx), read as the spreadsheet shows them."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import date, datetime, time, timedelta
from typing import IO, Any

import openpyxl

from clozeplaus.errors import InputError
from clozeplaus.formats.rows import (
    MAX_COLUMNS,
    MAX_ROWS,
    MAX_UNPACKED_BYTES,
    Cell,
    Grid,
    Unreadable,
    check_limit,
    quoted,
)

# XML elements: in one row, in the shared texts, and in any other part that is not a sheet.
_MAX_IN_ROW, _MAX_IN_TEXTS, _MAX_IN_OTHERS = 250_000, 10_000_000, 1_000_000
_CHUNK = 1 << 20
# A workbook spells what XML cannot hold as _x001B_.
_ESCAPED = re.compile("_x([0-9A-Fa-f]{4})_")
# The number formats that typing 007, 1.50, 50% or $5 leads to.
_TYPED_FORMAT = re.compile(r'(?:["\\]?([$€£])"?)?(#,##)?(0+)(?:\.(0+))?(%?)(?:_.*|;.*)?')
_UNCALCULATED = re.compile(rb"</f>(?:<v ?/>|<v></v>)?</c>")


def sheets(content: bytes) -> dict[str, Grid]:
    """The rows of each visible sheet, by its title."""
    with _explained():
        uncalculated = _survey(content)
        book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
        formulas = uncalculated and openpyxl.load_workbook(io.BytesIO(content), read_only=True)
        visible = (one for one in book.worksheets if one.sheet_state == "visible")
        return {one.title: _grid(one, formulas and formulas[one.title]) for one in visible}


@contextmanager
def _explained() -> Iterator[None]:
    """A damaged workbook makes zipfile, the XML parser and openpyxl raise almost anything."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        raise InputError(
            "It is damaged, or not an xlsx workbook. Open it and save it again as xlsx or CSV."
        ) from error


def _survey(content: bytes) -> bool:
    """Check the limits before any XML is parsed. Return whether a formula may lack its value."""
    uncalculated = False
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        parts = archive.infolist()
        check_limit(sum(part.file_size for part in parts), MAX_UNPACKED_BYTES, "bytes unpacked")
        for part in parts:
            with archive.open(part) as file:
                if "worksheets/" in part.filename:
                    uncalculated |= _survey_sheet(file)
                elif part.filename.endswith((".xml", ".rels")):
                    is_texts = "sharedstrings" in part.filename.lower()
                    count = sum(map(_elements, _chunks(file)))
                    limit = _MAX_IN_TEXTS if is_texts else _MAX_IN_OTHERS
                    check_limit(count, limit, "texts or styles")
    return uncalculated


def _survey_sheet(file: IO[bytes]) -> bool:
    """openpyxl holds a whole row in memory, so the length of each is bounded too."""
    uncalculated, filled_rows, rows, in_row, tail = False, -1, 0, 0, b""
    for chunk in _chunks(file):
        starts = chunk.count(b"<row") + chunk.count(b"<x:row")
        rows, filled_rows = rows + starts, filled_rows + chunk.count(b"</row>")
        in_row = 0 if starts else in_row + _elements(chunk)
        check_limit(in_row, _MAX_IN_ROW, "or more cells in one row")
        uncalculated = uncalculated or bool(_UNCALCULATED.search(tail + chunk))
        tail = chunk[-20:]
    check_limit(filled_rows, MAX_ROWS, "rows")
    check_limit(rows, 2 * MAX_ROWS, "rows, counting empty ones")
    return uncalculated


def _chunks(file: IO[bytes]) -> Iterator[bytes]:
    return iter(lambda: file.read(_CHUNK), b"")


def _elements(xml: bytes) -> int:
    return xml.count(b"<") - xml.count(b"</")


def _grid(sheet: Any, formulas: Any) -> Grid:
    sources = _rows(formulas) if formulas else None
    with _explained():
        for number, row in enumerate(_rows(sheet), 1):
            cells = [_cell(cell) for cell in row]
            for position, source in enumerate(next(sources) if sources else ()):
                if (
                    source.data_type == "f"
                    and not cells[position]
                    and row[position].data_type == "n"
                ):
                    cause = "This formula has no saved value. Open the workbook and save it again."
                    cells[position] = Unreadable(cause)
            yield number, cells


def _rows(sheet: Any) -> Iterator[Sequence[Any]]:
    sheet.reset_dimensions()  # some programs store a wrong size, which would cut the table short
    for number, row in enumerate(sheet.iter_rows()):
        if any(cell.value is not None for cell in row[MAX_COLUMNS:]):
            check_limit(len(row), MAX_COLUMNS, "columns")
        check_limit(number, 2 * MAX_ROWS, "rows, counting empty ones")
        yield row[:MAX_COLUMNS]


def _cell(cell: Any) -> Cell:
    """What the spreadsheet shows."""
    value = cell.value
    if value is None:
        return ""
    if cell.data_type == "e":
        return Unreadable(f"The spreadsheet shows the error {quoted(str(value))} here. Mend it.")
    if isinstance(value, str):
        return _ESCAPED.sub(lambda found: chr(int(found[1], 16)), value)
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, date):
        return datetime.fromisoformat(value.isoformat())
    if isinstance(value, time | timedelta):
        return Unreadable("The spreadsheet made a time of this. Format it as text and retype it.")
    return _number(value, cell.number_format)


def _number(value: float, number_format: str) -> str:
    plain = str(value).removesuffix(".0")
    if not (found := _TYPED_FORMAT.fullmatch(number_format)):
        return plain
    currency, grouped, digits, decimals, percent = found.groups("")
    number = round(value * 100, 10) if percent else value
    if round(number, len(decimals)) != number:
        return plain  # a rating of 3.5 that is shown as 4 must not be read as 4
    shown = format(number, f"0{len(digits)}{',' if grouped else ''}.{len(decimals)}f")
    return currency + shown + percent


# About styles and extensions that openpyxl drops, which do not bear on the cells' values.
warnings.filterwarnings("ignore", category=UserWarning, module=r"openpyxl\.")
