"""CSV and TSV, in and out."""

import codecs
import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import BinaryIO

from clozeplaus.formats.headers import Header, Schema
from clozeplaus.formats.limits import MAX_CELLS, MAX_LINE_LENGTH, MAX_ROWS, check_limit
from clozeplaus.formats.rows import Grid, Unreadable

_SEPARATORS = "\t,;|"
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[,;\t ]*\n', re.IGNORECASE)
_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_HEAD_LENGTH = 200_000
# A spreadsheet runs a cell that starts like this, unless an apostrophe comes first. Text that
# already has apostrophes there gets one more, so that taking one off is always right.
_FORMULA = re.compile(r"'*\s*[=+\-@]")


def read(text: str, schema: Schema) -> tuple[Header, Grid]:
    """The header, and the rows below it."""
    check_limit(text.count("\n") - 1, MAX_ROWS, "lines")
    check_limit(max(map(text.count, _SEPARATORS)), MAX_CELLS, "cells")
    told = _SEPARATOR_LINE.match(text)
    separators = told[1] + _SEPARATORS if told and told[1] != '"' else _SEPARATORS
    headers = [schema.find_header(_grid(text[:_HEAD_LENGTH], one, True)) for one in separators]
    header = schema.likeliest(headers)
    schema.require(header.headings)
    separator = separators[headers.index(header)]
    grid = _grid(text, separator, separator != "\t" or _uses_quoting(text, header))
    return schema.find_header(grid), grid


def write(
    file: BinaryIO, columns: Sequence[str], rows: Iterable[Sequence[object]], separator: str = ","
) -> None:
    """With a byte-order mark, without which Excel misreads accents."""
    file.write(codecs.BOM_UTF8)
    text = io.TextIOWrapper(file, "utf-8", newline="")
    try:
        guarded = ([_guarded(value) for value in row] for row in chain([columns], rows))
        csv.writer(text, delimiter=separator).writerows(guarded)
    finally:
        text.detach()  # flushes, and leaves `file` open


def _guarded(value: object) -> object:
    if isinstance(value, str):
        is_plain = not value or value[0].isalnum()
        return value if is_plain or not _FORMULA.match(value) else f"'{value}"
    return str(value).lower() if isinstance(value, bool) else value


def _unguarded(cell: str) -> str:
    return cell[1:] if cell[:1] == "'" and _FORMULA.match(cell) else cell


def _lines(text: str) -> Iterator[str]:
    """Not `splitlines`, which also breaks at characters that may stand inside a cell."""
    for line in _LINE.finditer(text):
        check_limit(line.end() - line.start(), MAX_LINE_LENGTH, "characters in one line")
        yield line[0]


def _reader(text: str, separator: str, quoting: bool) -> Iterator[list[str]]:
    if not quoting:
        return (line.removesuffix("\n").split(separator) for line in _lines(text))
    padded = separator not in "\t "
    return csv.reader(_lines(text), delimiter=separator, strict=True, skipinitialspace=padded)


def _grid(text: str, separator: str, quoting: bool) -> Grid:
    reader = _reader(text, separator, quoting)
    number = 0
    while True:
        number += 1
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            yield number, Unreadable(_cause(error))
        else:
            yield number, [_unguarded(cell) for cell in cells]


def _cause(error: csv.Error) -> str:
    if "field limit" in str(error):
        return "A cell is far too long, or its opening quote is never closed. Shorten or close it."
    return (
        "A cell starts with a quote but does not end with one. "
        'Put the whole cell in quotes and double those inside: """Stir"" it".'
    )


def _uses_quoting(text: str, header: Header) -> bool:
    """Whether a TSV's quotes wrap cells, as a spreadsheet's do, or are text, as CLAIRE's are."""
    if '"' not in text:
        return False

    def rows(quoting: bool) -> Iterator[list[str]]:
        return (row for row in islice(_reader(text, "\t", quoting), header.number - 1, None) if row)

    def is_even(quoting: bool) -> bool:
        return len({len(row) for row in rows(quoting) if "".join(row).strip()}) == 1

    if any(heading.startswith('"') for heading in next(rows(False))):
        return True
    try:
        spanning = [cell for row in rows(True) for cell in row if "\n" in cell or "\t" in cell]
    except csv.Error:
        return False
    if spanning:
        # Either cells hold line breaks, or two stray quotes have swallowed the rows between them.
        swallowed = any("\n" in cell and "\t" in cell for cell in spanning)
        return not is_even(False) and (is_even(True) or not swallowed)
    # A program quotes a cell because of some character, and then quotes every cell that has it.
    wrapped: list[str] = []
    reasons = {'"', ",", ";"}
    for row in rows(False):
        wrapped += (cell[1:-1] for cell in row if cell.startswith('"'))
        bare = "".join(cell for cell in row if not cell.startswith('"'))
        reasons = {reason for reason in reasons if reason not in bare}
    return '"' in reasons and all(not cell or reasons.intersection(cell) for cell in wrapped)
