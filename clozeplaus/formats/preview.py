"""A file's columns as a person needs to see them to assign roles, even if it cannot be read."""

from dataclasses import dataclass, replace
from itertools import islice

from clozeplaus.formats.headers import MissingColumns, Schema
from clozeplaus.formats.tables import open_table

_SAMPLE_ROWS = 3


@dataclass(frozen=True)
class FileColumn:
    """`role` is empty if the heading is not known, and `sample` holds the first cells."""

    heading: str
    role: str
    sample: list[str]


def file_columns(content: bytes, name: str, schema: Schema) -> list[FileColumn]:
    try:
        return _columns(content, name, schema)
    except MissingColumns as error:
        # The row that came closest is the header, so find it again by one of its headings.
        anchor = next((one for one in error.headings if one), "")
        spellings = {**schema.spellings, "anchor": ()}
        anchored = Schema(spellings, [("anchor",)], schema.advice, [("anchor", anchor)])
        known = {error.headings[at]: field for field, at in schema.columns(error.headings).items()}
        columns = _columns(content, name, anchored)
        return [replace(one, role=known.get(one.heading, "")) for one in columns]


def _columns(content: bytes, name: str, schema: Schema) -> list[FileColumn]:
    with open_table(content, name, schema) as table:
        rows = [table.texts(row) for row in islice(table.rows, _SAMPLE_ROWS)]
    roles = {heading: field for field, heading in table.columns.items()}
    return [
        FileColumn(heading, roles.get(heading, ""), [row[heading] for row in rows])
        for heading in table.headings
    ]
