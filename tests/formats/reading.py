"""Small files, and short ways to read them."""

import io
from pathlib import Path

import openpyxl

from clozeplaus.formats.items import read_item_file
from clozeplaus.formats.options import ReadOptions, parse_columns

# Made-up files, each after a kind of fault that public files have.
SAMPLES = Path(__file__).parent / "samples"


def content(source):
    """The bytes of a sample's name, of a text or of bytes."""
    if isinstance(source, bytes):
        return source
    return source.encode() if "\n" in source or "{" in source else (SAMPLES / source).read_bytes()


def read(source, *columns, **options):
    return read_item_file(content(source), options=ReadOptions(parse_columns(columns), **options))


def texts(found):
    """Each item's sentence, with a short blank, and then its fillers."""
    return [(item.sentence.replace("______", "___"), *item.fillers) for item in found.items]


def workbook(*sheets, formats=None):
    """An xlsx file with a sheet for each list of rows."""
    book = openpyxl.Workbook()
    book.remove(book.active)
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
        for cell, number_format in (formats or {}).items():
            sheet[cell].number_format = number_format
    buffer = io.BytesIO()
    book.save(buffer)
    return buffer.getvalue()
