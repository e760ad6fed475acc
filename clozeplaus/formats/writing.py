"""One writer for every kind of table. No text that it writes can run as a formula."""

import io
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import datetime
from functools import partial
from typing import BinaryIO

from clozeplaus.errors import InputError
from clozeplaus.formats import delimited, records, workbook_writer

Rows = Iterable[Sequence[object]]

_WRITERS: dict[str, Callable[[BinaryIO, Sequence[str], Rows], None]] = {
    ".csv": delimited.write,
    ".tsv": partial(delimited.write, separator="\t"),
    ".xlsx": workbook_writer.write,
    ".jsonl": records.write,
}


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
    _WRITERS[suffix.lower()](file, columns, rows)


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
