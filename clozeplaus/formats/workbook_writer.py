"""A workbook of one sheet, written as a stream.

openpyxl builds an object for every cell, which takes six times as long as writing CSV. A plain
table needs little of the format, so its XML is written here.
"""

import re
import zipfile
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import BinaryIO
from xml.sax.saxutils import escape

from clozeplaus.errors import InputError
from clozeplaus.formats.rows import quoted

_MAX_ROWS = 1_048_576
_MAX_CELL_LENGTH = 32_767
_MAX_SHEET_BYTES = 2**31 - 1  # beyond it a zip needs an extension that some spreadsheets lack
# Texts after these many are written into their cells, which keeps memory bounded.
_MAX_SHARED_TEXTS = 300_000
# A workbook spells what XML cannot hold as _x001B_, and so must escape that spelling too.
_TO_ESCAPE = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")

_DECLARATION = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
_SCHEMAS = "http://schemas.openxmlformats.org"
_MAIN = f'xmlns="{_SCHEMAS}/spreadsheetml/2006/main"'
_RELATION = f"{_SCHEMAS}/officeDocument/2006/relationships"
_TYPE = "application/vnd.openxmlformats"
_PARTS = {
    "worksheet": "worksheets/sheet1.xml",
    "styles": "styles.xml",
    "sharedStrings": "sharedStrings.xml",
}


def _relations(targets: dict[str, str]) -> str:
    listed = "".join(
        f'<Relationship Id="rId{number}" Type="{_RELATION}/{kind}" Target="{target}"/>'
        for number, (kind, target) in enumerate(targets.items(), 1)
    )
    return f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">{listed}</Relationships>'


_FIXED = {
    "[Content_Types].xml": (
        f'<Types xmlns="{_SCHEMAS}/package/2006/content-types">'
        f'<Default Extension="rels" ContentType="{_TYPE}-package.relationships+xml"/>'
        '<Default Extension="xml" ContentType="application/xml"/>'
        + "".join(
            f'<Override PartName="/xl/{part}" '
            f'ContentType="{_TYPE}-officedocument.spreadsheetml.{kind}+xml"/>'
            for kind, part in {"sheet.main": "workbook.xml", **_PARTS}.items()
        )
        + "</Types>"
    ),
    "_rels/.rels": _relations({"officeDocument": "xl/workbook.xml"}),
    "xl/_rels/workbook.xml.rels": _relations(_PARTS),
    "xl/workbook.xml": (
        f'<workbook {_MAIN} xmlns:r="{_RELATION}"><bookViews><workbookView/></bookViews>'
        '<sheets><sheet name="Table" sheetId="1" r:id="rId1"/></sheets></workbook>'
    ),
    # Style 1 keeps a cell as text when somebody edits it.
    "xl/styles.xml": (
        f'<styleSheet {_MAIN}><fonts count="1"><font><sz val="11"/><name val="Calibri"/></font>'
        '</fonts><fills count="2"><fill><patternFill patternType="none"/></fill><fill>'
        '<patternFill patternType="gray125"/></fill></fills><borders count="1"><border/></borders>'
        '<cellStyleXfs count="1"><xf/></cellStyleXfs><cellXfs count="2"><xf xfId="0"/>'
        '<xf xfId="0" quotePrefix="1"/></cellXfs><cellStyles count="1">'
        '<cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>'
    ),
}
_SHEET_START = (
    f'{_DECLARATION}<worksheet {_MAIN}><sheetViews><sheetView workbookViewId="0">'
    '<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/>'
    "</sheetView></sheetViews><sheetData>"
)


def write(file: BinaryIO, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    cells, size = _Cells(), 0
    starts = [f'<c r="{_letters(number)}' for number in range(1, len(columns) + 1)]
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as book:
        for name, xml in _FIXED.items():
            book.writestr(name, _DECLARATION + xml)
        with book.open(f"xl/{_PARTS['worksheet']}", "w") as sheet:
            sheet.write(_SHEET_START.encode())
            for number, row in enumerate(chain([columns], rows), 1):
                label = str(number)
                filled = [
                    f"{start}{label}{cells[one] if isinstance(one, str) else _number(one)}"
                    for start, one in zip(starts, row, strict=True)
                    if one is not None and one != ""
                ]
                line = f'<row r="{label}">{"".join(filled)}</row>'.encode()
                size += len(line)
                if number > _MAX_ROWS or size > _MAX_SHEET_BYTES - 100:
                    raise InputError("The table is too large for a workbook. Export it as CSV.")
                sheet.write(line)
            sheet.write(b"</sheetData></worksheet>")
        with book.open(f"xl/{_PARTS['sharedStrings']}", "w") as shared:
            shared.write(f"{_DECLARATION}<sst {_MAIN}>".encode())
            shared.writelines(f"<si>{_text(text)}</si>".encode() for text in cells)
            shared.write(b"</sst>")


class _Cells(dict[str, str]):
    """By text, the XML of its cell after the address. Its keys are the workbook's shared texts."""

    def __missing__(self, text: str) -> str:
        element = _text(text)
        style = ' s="1"' if text[0] in "=+-@#" else ""
        # openpyxl undoes this one escape too early in a shared text.
        if len(self) >= _MAX_SHARED_TEXTS or "_x005F_" in element:
            return f'"{style} t="inlineStr"><is>{element}</is></c>'
        return self.setdefault(text, f'"{style} t="s"><v>{len(self)}</v></c>')


def _text(text: str) -> str:
    escaped = _TO_ESCAPE.sub(lambda found: f"_x{ord(found[0]):04X}_", text)
    if len(escaped) > _MAX_CELL_LENGTH:
        raise InputError(f"{quoted(text)} is too long for a workbook’s cell. Export as CSV.")
    return f'<t xml:space="preserve">{escape(escaped)}</t>'


def _number(value: object) -> str:
    if isinstance(value, bool):
        return f'" t="b"><v>{value:d}</v></c>'
    if not isinstance(value, int | float):
        raise TypeError(f"A cell cannot hold a {type(value).__name__}.")
    return f'"><v>{value}</v></c>'


def _letters(number: int) -> str:
    """Column 1 is A, and 27 is AA."""
    return _letters((number - 1) // 26) + chr(ord("A") + (number - 1) % 26) if number else ""
