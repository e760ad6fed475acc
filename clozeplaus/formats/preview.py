"""A file's columns as a person needs to see them to assign roles, even if it cannot be read."""

from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice

from clozeplaus.errors import InputError
from clozeplaus.formats.headers import MissingColumns, Schema
from clozeplaus.formats.tables import open_table

_SAMPLE_ROWS = 3
_ANCHOR = "anchor"


@dataclass(frozen=True)
class FileColumn:
    """`role` is empty if the heading is not known, and `sample` holds the first cells."""

    heading: str
    role: str
    sample: list[str]


def file_columns(content: bytes, name: str, schema: Schema) -> list[FileColumn]:
    """Empty if the file holds no table. Clashing roles must not hide the means to mend them."""
    for tried in (schema, replace(schema, assigned=())):
        with suppress(InputError):
            try:
                return _columns(content, name, tried)
            except MissingColumns as error:
                return _closest(content, name, tried, list(error.headings))
    return []


def _closest(content: bytes, name: str, schema: Schema, headings: list[str]) -> list[FileColumn]:
    """The row that came closest is the header, so it is found again by its last heading."""
    anchored = Schema({_ANCHOR: ()}, [(_ANCHOR,)], schema.advice, [(_ANCHOR, headings[-1])])
    known = {headings[at]: field for field, at in schema.columns(headings).items()}
    columns = _columns(content, name, anchored)
    return [replace(one, role=known.get(one.heading, "")) for one in columns]


def _columns(content: bytes, name: str, schema: Schema) -> list[FileColumn]:
    rows, table = [], None
    try:
        with open_table(content, name, schema) as table:
            rows = [table.texts(row) for row in islice(table.rows, _SAMPLE_ROWS)]
    except InputError:
        if table is None:  # faults in the rows do not matter here
            raise
    assert table is not None
    roles = {heading: field for field, heading in table.columns.items()}
    return [
        FileColumn(heading, roles.get(heading, ""), [row[heading] for row in rows])
        for heading in table.headings
    ]
