"""One reader and one writer for every kind of table."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import chain
from pathlib import Path

from clozeplaus.errors import InputError
from clozeplaus.formats import delimited, records
from clozeplaus.formats.encodings import decode
from clozeplaus.formats.headers import Header, Schema, trimmed
from clozeplaus.formats.limits import MAX_COLUMNS, MAX_FILE_BYTES, check_limit
from clozeplaus.formats.rows import Faults, Grid, Row, Unreadable

_JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", *_JSON_SUFFIXES)


@dataclass(frozen=True)
class Table:
    """A file's `fields`, its other headings, and its `rows` that are not empty, to be read once."""

    fields: frozenset[str]
    unused: list[str]
    rows: Iterator[Row]


@contextmanager
def open_table(source: Path | bytes, name: str, schema: Schema) -> Iterator[Table]:
    """Read a file or an upload called `name`. Leaving the block raises its rows' faults."""
    with named(name or (source.name if isinstance(source, Path) else "the file")) as called:
        faults = Faults()
        table = _table(read_bytes(source), called, schema, faults)
        first = next(table.rows, None)
        if first is None:
            faults.check()
            raise InputError("It has headings but no rows. Add rows below them.")
        yield replace(table, rows=chain([first], table.rows))
        faults.check()


@contextmanager
def named(name: str) -> Iterator[str]:
    """Put a file's name before the errors raised in the block."""
    try:
        yield name
    except InputError as error:
        raise InputError(f"Cannot read {name}. {error}") from error


def read_bytes(source: Path | bytes) -> bytes:
    if isinstance(source, Path):
        try:
            check_limit(source.stat().st_size, MAX_FILE_BYTES, "bytes")
            with source.open("rb") as file:
                source = file.read(MAX_FILE_BYTES + 1)  # a pipe has no size to ask for
        except OSError as error:
            raise InputError(f"{error.strerror}: {error.filename}. Check the path.") from error
    check_limit(len(source), MAX_FILE_BYTES, "bytes")
    return source


def write_table(
    rows: Sequence[Mapping[str, object]], suffix: str, columns: Sequence[str] | None = None
) -> bytes:
    """A .csv, .xlsx or .jsonl file in which no text can run as a formula.

    Values are text, numbers, booleans, times or None. `columns` defaults to every key, in order.
    """
    if columns is None:
        columns = list(dict.fromkeys(key for row in rows for key in row))
    values = ([_plain(row.get(column)) for column in columns] for row in rows)
    match suffix.lower():
        case ".csv":
            return delimited.write(chain([columns], values))
        case ".jsonl":
            return records.write(dict(zip(columns, row, strict=True)) for row in values)
        case ".xlsx":
            from clozeplaus.formats import workbooks  # openpyxl is slow to import

            return workbooks.write(chain([columns], values))
    raise InputError(f"Cannot write a “{suffix}” file. End its name in .csv, .xlsx or .jsonl.")


def _plain(value: object) -> object:
    if hasattr(value, "item"):  # a NumPy scalar
        value = value.item()
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return value.isoformat() if isinstance(value, datetime) else value


def _table(content: bytes, name: str, schema: Schema, faults: Faults) -> Table:
    """The content decides the format, because files are often given the wrong ending."""
    if content.startswith(b"PK\x03\x04"):
        from clozeplaus.formats import workbooks  # openpyxl is slow to import

        return _from_grid(*workbooks.read(content, schema), schema, faults)
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError("It is an old or password-protected workbook. Save it as plain xlsx.")
    text = _unfenced(decode(content))
    if not text or text.isspace():
        raise InputError(f"It is empty. {schema.advice}")
    if records.STARTS_LIKE_JSON.match(text) or name.lower().endswith(_JSON_SUFFIXES):
        faults.unit, found = records.read(text, schema)
        return _from_records(found, schema, faults)
    return _from_grid(*delimited.read(text, schema), schema, faults)


def _unfenced(text: str) -> str:
    """Without the ``` lines that come along from a chat or a README. Rows keep their numbers."""
    if text.startswith("```") and text.rstrip().endswith("\n```"):
        return text.rstrip()[text.index("\n") : -3]
    return text


def _from_grid(header: Header, grid: Grid, schema: Schema, faults: Faults) -> Table:
    columns = schema.columns(header.headings)
    headings = {field: header.headings[position] for field, position in columns.items()}
    width = len(header.headings)

    def rows() -> Iterator[Row]:
        for number, whole in grid:
            if isinstance(whole, Unreadable):
                faults.add(number, "", whole.cause)
            elif len(cells := trimmed(whole)) > width:
                cause = (
                    f"Column {len(cells)} has a value but no heading. Name the column or, if the "
                    "separator stands inside a cell, put that cell in quotes."
                )
                faults.add(number, "", cause)
            elif cells and cells != header.headings:  # joined files repeat the header
                known = {field: cells[at] for field, at in columns.items() if at < len(cells)}
                yield Row(number, known, headings, faults)

    unused = [one for one in header.headings if one and one not in headings.values()]
    return Table(frozenset(columns), unused, rows())


def _from_records(found: list[tuple[int, records.Record]], schema: Schema, faults: Faults) -> Table:
    # Records may differ in their keys, but few sets of keys occur, so each is looked up once.
    layouts: dict[tuple[str, ...], dict[str, str]] = {}
    for number, record in found:
        if isinstance(record, Unreadable):
            faults.add(number, "", record.cause)
        elif (keys := tuple(record)) not in layouts:
            layouts[keys] = {field: keys[at] for field, at in schema.columns(keys).items()}
    if not layouts:
        faults.check()
    every_key = list(dict.fromkeys(key for keys in layouts for key in keys))
    check_limit(len(every_key), MAX_COLUMNS, "different keys")
    schema.require(every_key)

    def rows() -> Iterator[Row]:
        for number, record in found:
            if not isinstance(record, Unreadable) and trimmed(list(record.values())):
                headings = layouts[tuple(record)]
                cells = {field: record[key] for field, key in headings.items()}
                yield Row(number, cells, headings, faults)

    used = {key: field for layout in layouts.values() for field, key in layout.items()}
    return Table(frozenset(used.values()), [key for key in every_key if key not in used], rows())
