"""Excel workbooks (xlsx), in and out."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import date, datetime, time, timedelta
from typing import Any

import openpyxl
from openpyxl.cell import WriteOnlyCell

from clozeplaus.errors import InputError
from clozeplaus.formats.headers import Header, Schema
from clozeplaus.formats.limits import MAX_COLUMNS, MAX_ROWS, MAX_UNPACKED_BYTES, check_limit
from clozeplaus.formats.rows import Cell, Grid, Unreadable, quoted

_MAX_CELL_LENGTH = 32_767
# A workbook spells what XML cannot hold as _x001B_, and so must escape that spelling too.
_TO_ESCAPE = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")
_ESCAPED = re.compile("_x([0-9A-Fa-f]{4})_")
# The number formats that typing 007, 1.50, 50% or $5 leads to.
_TYPED_FORMAT = re.compile(r'(?:["\\]?([$€£])"?)?(#,##)?(0+)(?:\.(0+))?(%?)(?:_.*|;.*)?')
_UNCALCULATED = re.compile(rb"</f>(?:<v ?/>|<v></v>)?</c>")


def read(content: bytes, schema: Schema) -> tuple[Header, Grid]:
    """The header and the rows of the one visible sheet that has the columns of `schema`."""
    with _explained():
        uncalculated = _survey(content)
        book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
        sheets = {one.title: one for one in book.worksheets if one.sheet_state == "visible"}
        grids = {title: _grid(sheet) for title, sheet in sheets.items()}
        if uncalculated:
            formulas = openpyxl.load_workbook(io.BytesIO(content), read_only=True)
            grids = {title: _grid(sheet, formulas[title]) for title, sheet in sheets.items()}
    headers = {title: schema.find_header(grid) for title, grid in grids.items()}
    fitting = [title for title, header in headers.items() if not schema.missing(header.headings)]
    if len(fitting) > 1:
        raise InputError(
            f"The sheets {' and '.join(map(quoted, fitting))} each hold such a table. "
            "Hide or delete all but one."
        )
    schema.require(schema.likeliest(headers.values()).headings)
    return headers[fitting[0]], grids[fitting[0]]


def write(rows: Iterable[Sequence[object]]) -> bytes:
    # Checked first, because a sheet that is left half written keeps a temporary file open.
    escaped = [[_escaped(one) if isinstance(one, str) else one for one in row] for row in rows]
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet("Table")
    sheet.freeze_panes = "A2"
    for row in escaped:
        sheet.append([_kept_as_text(sheet, value) for value in row])
    buffer = io.BytesIO()
    book.save(buffer)
    return buffer.getvalue()


def _escaped(text: str) -> str | None:
    escaped = _TO_ESCAPE.sub(lambda found: f"_x{ord(found[0]):04X}_", text)
    if len(escaped) > _MAX_CELL_LENGTH:
        raise InputError(f"{quoted(text)} is too long for a workbook's cell. Export as CSV.")
    return escaped or None


def _kept_as_text(sheet: Any, value: Any) -> Any:
    if not (isinstance(value, str) and value[0] in "=+-@#"):
        return value
    cell = WriteOnlyCell(sheet, value)
    cell.data_type = "s"
    cell.quotePrefix = True  # stays text when somebody edits the cell, too
    return cell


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
            if "worksheets/" in part.filename:
                with archive.open(part) as file:
                    xml = file.read(part.file_size)
                check_limit(xml.count(b"</row>") - 1, MAX_ROWS, "rows")
                uncalculated = uncalculated or bool(_UNCALCULATED.search(xml))
    return uncalculated


def _grid(sheet: Any, formulas: Any = None) -> Grid:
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
