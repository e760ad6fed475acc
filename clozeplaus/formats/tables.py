"""One reader for every kind of table."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

from clozeplaus.errors import InputError
from clozeplaus.formats import delimited, records
from clozeplaus.formats.encodings import decode
from clozeplaus.formats.headers import IGNORE, Header, MissingColumns, Schema, trimmed
from clozeplaus.formats.limits import MAX_COLUMNS, MAX_FILE_BYTES, check_limit
from clozeplaus.formats.rows import Faults, FileRow, Grid, Unreadable, extra_field
from clozeplaus.items import UNSTORABLE

_JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", *_JSON_SUFFIXES)


@dataclass(frozen=True)
class FileTable:
    """A file's `headings` in order, and its `rows` that are not empty, to be read once.

    `columns` has the heading of each field. A row has the other headings' cells under
    `extra_field`. Of those, `extra` are the ones that the user has not set to be ignored, and
    `unused` the ones that the user has said nothing about.
    """

    schema: Schema
    headings: list[str]
    columns: dict[str, str]
    extra: list[str]
    unused: list[str]
    rows: Iterator[FileRow]

    @property
    def fields(self) -> frozenset[str]:
        return frozenset(self.columns)

    def texts(self, row: FileRow) -> dict[str, str]:
        """Every cell of a row, by heading."""
        own = {heading: row.shown(field) for field, heading in row.headings.items()}
        return {heading: own.get(heading, "") for heading in self.headings}


@contextmanager
def open_table(source: Path | bytes, name: str, schema: Schema) -> Iterator[FileTable]:
    """Read a file or an upload called `name`. Leaving the block raises its rows' faults."""
    with named(name_of(source, name)) as called:
        faults = Faults()
        table = _table(read_bytes(source), called, schema, faults)
        first = next(table.rows, None)
        if first is None:
            faults.check()
            raise InputError("It has headings but no rows. Add rows below them.")
        yield replace(table, rows=chain([first], table.rows))
        faults.check()


def name_of(source: Path | bytes, name: str) -> str:
    return name or (source.name if isinstance(source, Path) else "the file")


@contextmanager
def named(name: str) -> Iterator[str]:
    """Put a file's name before the errors raised in the block."""
    try:
        yield name
    except MissingColumns as error:
        raise MissingColumns(f"Cannot read {name}. {error}", error.headings) from error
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


def _table(content: bytes, name: str, schema: Schema, faults: Faults) -> FileTable:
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


def _from_grid(header: Header, grid: Grid, schema: Schema, faults: Faults) -> FileTable:
    columns = schema.columns(header.headings)
    names = _distinct(header.headings)
    used = {field: names[position] for field, position in columns.items()}
    for position, name in enumerate(names):
        if name and name not in used.values():
            columns[extra_field(name)] = position
    headings = {field: names[position] for field, position in columns.items()}
    width = len(header.headings)

    def rows() -> Iterator[FileRow]:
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
                yield FileRow(number, known, headings, faults)

    return _described(schema, [name for name in names if name], used, rows())


def _distinct(headings: Sequence[str]) -> list[str]:
    """A repeated heading gets a number: "note", "note (2)"."""
    uses: Counter[str] = Counter()
    names = []
    for heading in headings:
        uses[heading] += 1
        is_first = uses[heading] == 1 or not heading
        names.append(heading if is_first else f"{heading} ({uses[heading]})")
    return [UNSTORABLE.sub("", name) for name in names]


def _described(
    schema: Schema,
    headings: list[str],
    columns: dict[str, str],
    rows: Iterator[FileRow],
    *also: str,
) -> FileTable:
    """`also` are headings that stand for a field in some records of a JSON file only."""
    roles = schema.roles(headings)
    others = [one for one in headings if one not in (*columns.values(), *also)]
    extra = [one for one in others if roles.get(one, "").lower() != IGNORE]
    unused = [one for one in others if one not in roles]
    return FileTable(schema, headings, columns, extra, unused, rows)


def _from_records(
    found: list[tuple[int, records.Record]], schema: Schema, faults: Faults
) -> FileTable:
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

    used = [pair for layout in layouts.values() for pair in layout.items()]
    for keys, layout in layouts.items():
        layout |= {extra_field(key): key for key in keys if key not in layout.values()}

    def rows() -> Iterator[FileRow]:
        for number, record in found:
            if not isinstance(record, Unreadable) and trimmed(list(record.values())):
                headings = layouts[tuple(record)]
                cells = {field: record[key] for field, key in headings.items()}
                yield FileRow(number, cells, headings, faults)

    return _described(schema, every_key, dict(used), rows(), *(key for _, key in used))
