"""One reader for every kind of table: from a file's bytes to its header and rows."""

import gzip
import io
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from itertools import chain, islice, zip_longest
from pathlib import Path

import chardet

from clozeplaus.errors import InputError
from clozeplaus.formats import text_tables
from clozeplaus.formats.headings import Chosen, Column, Schema
from clozeplaus.formats.options import IGNORE
from clozeplaus.formats.rows import (
    MAX_COLUMNS,
    MAX_FILE_BYTES,
    Cell,
    Faults,
    FileRow,
    Grid,
    Unreadable,
    all_quoted,
    check_limit,
    extra_field,
    quoted,
    shown,
)
from clozeplaus.items import UNSTORABLE

_JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", *_JSON_SUFFIXES, ".zip", ".gz")

_HEADER_WITHIN_ROWS = 50
_HEADER_WITHIN_CHARACTERS = 2_200_000
# So many cells, from the first rows, show what the columns hold.
_SAMPLE_CELLS = 50_000
# With more candidates, chardet misreads many small Windows-1252 files.
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
_ZIP, _GZIP, _OLD_WORKBOOK = b"PK\x03\x04", b"\x1f\x8b", b"\xd0\xcf\x11\xe0"


@dataclass
class FileTable:
    """A file's `rows` that are not empty, to be read once.

    `written` has each heading as the file writes it, where a repeated one has no number. After
    `choose`, `columns` has the heading of each field.
    """

    schema: Schema
    written: dict[str, str]
    faults: Faults
    notes: list[str]
    rows: Iterator[FileRow] = field(init=False)
    columns: dict[str, str] = field(default_factory=dict)
    by_field: dict[str, str] = field(default_factory=dict)

    @property
    def headings(self) -> list[str]:
        return list(self.written)

    @property
    def extra(self) -> list[str]:
        """The headings with no role that the user has not set to be ignored."""
        by_hand, used = self.schema.by_hand(self.headings), set(self.columns.values())
        return [one for one in self.written if one not in used and by_hand.get(one) != IGNORE]

    @property
    def unused(self) -> list[str]:
        """The headings with no role that the user has said nothing about."""
        by_hand = self.schema.by_hand(self.headings)
        return [one for one in self.extra if one not in by_hand]

    def peek(self, count: int) -> list[FileRow]:
        first = list(islice(self.rows, count))
        self.rows = chain(first, self.rows)
        return first

    def sample(self) -> list[Column]:
        first = self.peek(_SAMPLE_CELLS // len(self.written))
        return [
            Column(heading, written, [shown(row.cells.get(heading, ""))[:2000] for row in first])
            for heading, written in self.written.items()
        ]

    def choose(self, columns: Sequence[Column]) -> Chosen:
        chosen = self.schema.choose(columns)
        self.columns = {role: column.heading for role, column in chosen.items()}
        self.by_field |= self.columns
        return chosen

    def require(self, layout: str) -> None:
        if self.schema.missing(self.columns, layout):
            raise self.schema.refusal(self.columns, self.headings, layout)

    def texts(self, row: FileRow) -> dict[str, str]:
        """Every cell of a row, by heading."""
        return {heading: shown(row.cells.get(heading, "")) for heading in self.written}


@contextmanager
def open_table(source: Path | bytes, name: str, schema: Schema) -> Iterator[FileTable]:
    """Read a file or an upload called `name`. Leaving the block raises its rows' faults."""
    with named(name_of(source, name)) as called:
        table = _table(read_bytes(source), called, schema)
        if not table.peek(1):
            fields = schema.named(table.headings)
            if table.written and all(schema.missing(fields, one) for one in schema.layouts):
                raise schema.refusal(fields, table.headings)
            table.faults.check()
            raise InputError("It has headings but no rows. Add rows below them.")
        yield table
        table.faults.check()
        table.notes += table.faults.remarks()


def file_columns(content: bytes, name: str, schema: Schema) -> list[tuple[Column, str]]:
    """Each column with its role, if it has one, even if the file cannot be read."""
    columns: list[Column] = []
    roles: dict[str, str] = {}
    with suppress(InputError):
        table = _table(content, name, schema)
        columns = table.sample() if table.written else []
        roles = {one.heading: role for role, one in table.choose(columns).items()}
    return [(column, roles.get(column.heading, "")) for column in columns]


def name_of(source: Path | bytes, name: str) -> str:
    return name or (source.name if isinstance(source, Path) else "the file")


@contextmanager
def named(name: str) -> Iterator[str]:
    """Put a file's name before the errors raised in the block."""
    try:
        yield name
    except InputError as error:
        error.args = (f"Cannot read {name}. {error}",)
        raise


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


def read_text(source: Path | bytes) -> str:
    """With every kind of line end as a newline."""
    return _decoded(read_bytes(source))[0]


def encoding_of(content: bytes) -> str:
    return _decoded(content)[1]


def _decoded(content: bytes) -> tuple[str, str]:
    found = chardet.detect(content, max_bytes=len(content) + 1, include_encodings=_ENCODINGS)
    encoding = found["encoding"] or "utf-8"
    try:
        text = content.decode(encoding)
    except UnicodeDecodeError as error:
        raise InputError(
            "It is not text or a workbook, or is in an unknown encoding. Save it as UTF-8 (in "
            "Excel: CSV UTF-8), or as xlsx."
        ) from error
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n"), encoding


def _encoding_notes(text: str, encoding: str) -> list[str]:
    """Other old encodings pass for Windows-1252, and only their words show it."""
    if encoding.lower().startswith("utf") or text.isascii():
        return []
    words = (one[0] for one in re.finditer(r"[^\s,;|\"]+", text) if not one[0].isascii())
    return [
        f"It is not Unicode, and is read as {encoding}, which gives "
        f"{all_quoted(list(dict.fromkeys(islice(words, 1000))), 8)}. If that looks wrong, save it "
        "as UTF-8 (in Excel: CSV UTF-8)."
    ]


def as_text(content: bytes) -> str:
    """The text of a file, also of a zipped one. Empty for a workbook."""
    content = _unzipped(content)
    return "" if content.startswith((_ZIP, _OLD_WORKBOOK)) else read_text(content)


def _unzipped(content: bytes) -> bytes:
    """The one table in a zip file, as Qualtrics exports it. A workbook is a zip file too."""
    if not content.startswith((_ZIP, _GZIP)):
        return content
    try:
        if content.startswith(_GZIP):
            return read_bytes(gzip.GzipFile(fileobj=io.BytesIO(content)).read(MAX_FILE_BYTES + 1))
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            names = archive.namelist()
            if "[Content_Types].xml" in names:
                return content
            tables = [one for one in names if one.lower().endswith(SUFFIXES[:-2])]
            tables = [one for one in tables if not Path(one).name.startswith(".")]
            tables = [one for one in tables if not one.lower().endswith(".txt")] or tables
            if len(tables) != 1:
                raise InputError(
                    f"It is a zip file that holds {all_quoted(tables)}. Unpack it and give one."
                    if tables
                    else "It is not an xlsx workbook or a zipped table. Save it as xlsx or CSV."
                )
            check_limit(archive.getinfo(tables[0]).file_size, MAX_FILE_BYTES, "bytes unpacked")
            with archive.open(tables[0]) as file:
                return file.read(MAX_FILE_BYTES)
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError) as error:
        raise InputError("It is damaged or needs a password. Save it as xlsx or CSV.") from error


@dataclass(frozen=True)
class _Header:
    """`rows` are those below it. The lower the `distance`, the more it looks like a header."""

    number: int
    headings: list[str]
    rows: Grid
    distance: tuple[int, int, int]


def _table(content: bytes, name: str, schema: Schema) -> FileTable:
    """The content decides the format, because files are often given the wrong ending."""
    content, faults = _unzipped(content), Faults()
    if content.startswith(_OLD_WORKBOOK):
        raise InputError("It is an old or password-protected workbook. Save it as plain xlsx.")
    if content.startswith(_ZIP):
        header = _sheet(content, schema)
        return _assembled(header.headings, header.rows, schema, faults, [])
    text, encoding = _decoded(content)
    notes = _encoding_notes(text, encoding)
    if text.startswith("```"):  # from a chat or a README; rows keep their numbers
        text = re.sub(r"\A```.*|(?<=\n)```\s*\Z", "", text)
    if not text or text.isspace():
        raise InputError(f"It is empty. {schema.advice}")
    if text_tables.STARTS_LIKE_JSON.match(text) or name.lower().endswith(_JSON_SUFFIXES):
        faults.unit, records = text_tables.json_records(
            text, lambda keys: _layout(schema.named(keys), schema) < len(schema.layouts)
        )
        first = records[0][1] if records else None
        if isinstance(first, dict) and text_tables.NESTED in first.values():
            flatten = "Nested values cannot be read, so export it as CSV if they hold these."
            schema = replace(schema, advice=f"{flatten} {schema.advice}")
    elif text.startswith("#") and text_tables.IBEX_COLUMNS.search(text[:5000]):
        records = text_tables.ibex_records(text)
    else:
        header = _delimited(text, schema)
        return _assembled(header.headings, header.rows, schema, faults, notes)
    headings, rows = text_tables.as_grid(records, lambda key: frozenset(schema.named([key])))
    return _assembled(headings, rows, schema, faults, notes)


def _sheet(content: bytes, schema: Schema) -> _Header:
    """The header of the one visible sheet that has the columns of `schema`."""
    from clozeplaus.formats import workbooks  # openpyxl is slow to import

    headers = {title: _header(grid, schema) for title, grid in workbooks.sheets(content).items()}
    best = min(headers.values(), key=lambda one: one.distance, default=_header(iter(()), schema))
    fitting = [title for title, one in headers.items() if one.distance[0] == best.distance[0]]
    if len(fitting) > 1 and best.distance[0] < len(schema.layouts):
        raise InputError(
            f"The sheets {' and '.join(map(quoted, fitting))} each hold such a table. "
            "Hide or delete all but one."
        )
    return best


def _delimited(text: str, schema: Schema) -> _Header:
    head = text[:_HEADER_WITHIN_CHARACTERS]
    tried = {
        one: _header(text_tables.delimited(head, one), schema)
        for one in text_tables.separators(text)
    }
    separator = min(tried, key=lambda one: tried[one].distance)
    number = tried[separator].number
    quoting = separator != "\t" or not number or text_tables.tsv_is_quoted(text, number)
    return _header(text_tables.delimited(text, separator, quoting), schema)


def _layout(fields: Collection[str], schema: Schema) -> int:
    """The first of the schema's layouts that these fields make up; after the last if none."""
    fitting = (at for at, one in enumerate(schema.layouts) if not schema.missing(fields, one))
    return next(fitting, len(schema.layouts))


def _header(grid: Grid, schema: Schema) -> _Header:
    """The first row that has a layout. Failing that, the one that is most like a header."""
    filled = (one for one in grid if isinstance(one[1], Unreadable) or _trimmed(one[1]))
    first = list(islice(filled, _HEADER_WITHIN_ROWS))
    best = _Header(0, [], iter(()), (len(schema.layouts), 1, 0))
    for at, (number, cells) in enumerate(first):
        if isinstance(cells, Unreadable):
            continue
        headings = [shown(cell) if isinstance(cell, str) else "" for cell in _trimmed(cells)]
        fields = schema.named(headings)
        layout = _layout(fields, schema)
        # A row of data may hold one word that is a heading too. A title is narrower than a table.
        known = len(fields) if len(fields) > 1 else 0
        distance = layout, -known * (layout == len(schema.layouts)), -len(headings) * (layout > 0)
        if distance < best.distance:
            best = _Header(number, headings, chain(first[at + 1 :], filled), distance)
        if layout == 0:
            break
    return best


def _assembled(
    headings: list[str], grid: Grid, schema: Schema, faults: Faults, notes: list[str]
) -> FileTable:
    if headings[:2] == ["Respondent ID", "Collector ID"]:
        headings, grid = _with_second_row(headings, grid)
    check_limit(len(headings), MAX_COLUMNS, "columns")
    uses: Counter[str] = Counter()
    names = []
    for heading in (UNSTORABLE.sub("", one) for one in headings):
        uses[heading] += 1
        names.append(f"{heading} ({uses[heading]})" if heading and uses[heading] > 1 else heading)
    written = {name: heading for name, heading in zip(names, headings, strict=True) if name}
    table = FileTable(schema, written, faults, notes)
    table.by_field |= {extra_field(name): name for name in written}

    def rows() -> Iterator[FileRow]:
        for number, whole in grid:
            if isinstance(whole, Unreadable):
                faults.add(number, "", whole.cause)
            elif len(cells := _trimmed(whole)) > len(names):
                cause = (
                    f"Column {len(cells)} has a value but no heading. Name the column or, if the "
                    "separator stands inside a cell, put that cell in quotes."
                )
                faults.add(number, "", cause)
            elif cells and cells != headings:  # joined files repeat the header
                yield FileRow(number, dict(zip(names, cells, strict=False)), table.by_field, faults)

    table.rows = rows()
    if not written:
        table.peek(1)
        faults.check()
        raise schema.refusal((), [])
    return table


def _with_second_row(headings: list[str], grid: Grid) -> tuple[list[str], Grid]:
    """SurveyMonkey gives a question once, and below it each of its rows or just "Response"."""
    number, cells = next(grid, (0, [""]))
    if isinstance(cells, Unreadable) or cells[0]:
        return headings, chain([(number, cells)], grid)
    joined, question = [], ""
    for heading, part in zip_longest(headings, map(shown, _trimmed(cells)), fillvalue=""):
        question = heading or question
        joined.append(question if part in ("", "Response") else f"{question} - {part}")
    return joined, grid


def _trimmed(cells: Sequence[Cell]) -> Sequence[Cell]:
    """`cells` without the empty ones at the end."""
    end = len(cells)
    while end and isinstance(last := cells[end - 1], str) and not last.strip():
        end -= 1
    return cells[:end]
