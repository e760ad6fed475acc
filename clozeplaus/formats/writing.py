"""One writer for every kind of table. No text that it writes can run as a formula."""

import codecs
import csv
import io
import json
import math
import re
import zipfile
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import datetime
from functools import partial
from itertools import chain
from typing import BinaryIO

from clozeplaus.errors import InputError
from clozeplaus.formats.rows import quoted
from clozeplaus.formats.text_tables import FORMULA

Rows = Iterable[Sequence[object]]

_MAX_SHEET_ROWS = 1_048_576
_MAX_SHEET_CELL = 32_767
# A workbook spells what XML cannot hold as _x001B_, and so must escape that spelling too.
_NOT_XML = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")


def write_table(
    rows: Sequence[Mapping[str, object]], suffix: str, columns: Sequence[str] | None = None
) -> bytes:
    """Values are text, numbers, booleans, times or None. `columns` defaults to every key."""
    if columns is None:
        columns = list(dict.fromkeys(key for row in rows for key in row))
    buffer = io.BytesIO()
    write_rows(buffer, suffix, columns, ([_plain(row.get(one)) for one in columns] for row in rows))
    return buffer.getvalue()


def write_rows(file: BinaryIO, suffix: str, columns: Sequence[str], rows: Rows) -> None:
    """Write row by row, holding none. Values are text, finite numbers, booleans or None."""
    check_suffix(suffix)
    try:
        _WRITERS[suffix.lower()](file, columns, rows)
    except OSError as error:  # left alone, the database that gives the rows would take the blame
        raise InputError(
            f"Cannot write the file: {error.strerror}. Free some space or choose another folder."
        ) from error


def check_suffix(suffix: str) -> None:
    if suffix.lower() not in _WRITERS:
        raise InputError(
            f"Cannot write a “{suffix}” file. End its name in .tsv, .csv, .xlsx or .jsonl."
        )


def _plain(value: object) -> object:
    if hasattr(value, "item"):  # a NumPy scalar
        value = value.item()
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return value.isoformat() if isinstance(value, datetime) else value


def _delimited(file: BinaryIO, columns: Sequence[str], rows: Rows, separator: str = ",") -> None:
    """With a byte-order mark, without which Excel misreads accents."""
    file.write(codecs.BOM_UTF8)
    guarded = ([_guarded(value) for value in row] for row in chain([columns], rows))
    csv.writer(codecs.getwriter("utf-8")(file), delimiter=separator).writerows(guarded)


def _guarded(value: object) -> object:
    if isinstance(value, str):
        is_plain = not value or value[0].isalnum()
        return value if is_plain or not FORMULA.match(value) else f"'{value}"
    return str(value).lower() if isinstance(value, bool) else value


def _json_lines(file: BinaryIO, columns: Sequence[str], rows: Rows) -> None:
    encode = json.JSONEncoder(ensure_ascii=False).encode
    file.writelines(f"{encode(dict(zip(columns, row, strict=True)))}\n".encode() for row in rows)


def _workbook(file: BinaryIO, columns: Sequence[str], rows: Rows) -> None:
    import openpyxl  # slow to import
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.writer.excel import ExcelWriter

    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet("Table")
    sheet.freeze_panes = "A2"

    def cell(value: object) -> object:
        if not isinstance(value, str):
            return value
        text = _NOT_XML.sub(lambda found: f"_x{ord(found[0]):04X}_", value)
        if len(text) > _MAX_SHEET_CELL:
            raise InputError(f"{quoted(value)} is too long for a workbook’s cell. Export as CSV.")
        if not text.startswith(tuple("=+-@#")):
            return text or None
        literal = WriteOnlyCell(sheet, text)
        literal.data_type, literal.quotePrefix = "s", True  # text, also once somebody edits it
        return literal

    try:
        for number, row in enumerate(chain([columns], rows), 1):
            if number > _MAX_SHEET_ROWS:
                raise InputError("The table is too large for a workbook. Export it as CSV.")
            sheet.append([cell(value) for value in row])
    finally:
        sheet.close()
        # Saving also deletes the temporary copy of the rows. `book.save` leaves a failed zip open.
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
            ExcelWriter(book, archive).save()


_WRITERS: dict[str, Callable[[BinaryIO, Sequence[str], Rows], None]] = {
    ".csv": _delimited,
    ".tsv": partial(_delimited, separator="\t"),
    ".xlsx": _workbook,
    ".jsonl": _json_lines,
}
