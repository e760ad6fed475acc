"""A model's scores from a file: a table of item, filler and score, or a SemEval submission."""

import math
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from clozeplaus.formats.encodings import decode
from clozeplaus.formats.headers import Schema
from clozeplaus.formats.numbers import is_missing
from clozeplaus.formats.rows import Faults, FileRow, listed, quoted
from clozeplaus.formats.tables import name_of, named, open_table, read_bytes
from clozeplaus.items import Verdict

ROLES = ("item", "filler", "score", "sentence")
_SCHEMA = Schema(
    spellings={
        "item": ("item", "itemid", "id"),
        "filler": ("filler", "candidate", "option", "target", "choice", "word"),
        "score": ("score", "prediction", "value", "surprisal", "logprob", "probability", "raw"),
        "sentence": ("sentence",),
    },
    required=[("item",), ("filler",), ("score",)],
    advice=(
        "Give it a header with “item”, “filler” and “score”, or SemEval rows such as "
        "42_1, a tab and a score. Or say which column is which (`--column score=HEADING`)."
    ),
)
# A comma after the key rules out a decimal comma, or the row `a_1,10,5` would pass for a score.
_SEMEVAL_ROW = re.compile(
    r'"?(?P<item>[^\t]{1,200}?)_(?P<place>[0-9]{1,4})"?'
    r'(?: *[\t;] *"?(?P<value>[^\t;"]*)"?| *[, ] *"?(?P<plain>[^\t;," ]*)"?)[\t;, ]*'
)
_NUMBER = re.compile(r"[+-]?([0-9]+([.,][0-9]*)?|[.,][0-9]+)([eE][+-]?[0-9]+)?")
_SCORE_OF = {Verdict.IMPLAUSIBLE: 1.0, Verdict.NEUTRAL: 3.0, Verdict.PLAUSIBLE: 5.0}
_NOT_TEXT = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


@dataclass(frozen=True, slots=True)
class ScoreRow:
    """`filler` is its text, or its place in the item counted from 1. `value` is None if missing."""

    row: int
    item: str
    filler: str | int
    value: float | None
    sentence: str = ""


@dataclass(frozen=True)
class ScoreFile:
    """With `verdicts`, the file held SemEval's labels, which are read as 1, 3 and 5."""

    rows: list[ScoreRow]
    verdicts: bool
    notes: list[str]


def schema(columns: tuple[tuple[str, str], ...]) -> Schema:
    """`columns` holds (role, heading) for each column that is assigned by hand."""
    assigned = replace(_SCHEMA, assigned=columns)
    assigned.check_roles(ROLES)
    return assigned


def read_scores(
    source: Path | bytes, name: str = "", columns: tuple[tuple[str, str], ...] = ()
) -> ScoreFile:
    """Every row of a file, or an InputError that lists every fault. `name` is an upload's."""
    name = name_of(source, name)
    values = _Values()
    with named(name):
        content = read_bytes(source)
        text = "" if content.startswith(_NOT_TEXT) else decode(content)
        if _is_semeval(text):
            faults = Faults()
            rows = list(_semeval_rows(text, values, faults))
            faults.check()
            return ScoreFile(rows, values.first_kind == "a verdict", [])
    with open_table(content, name, schema(columns)) as table:
        rows = [_table_row(row, values) for row in table.rows]
    notes = [f"These columns are not used: {listed(table.unused)}."] if table.unused else []
    return ScoreFile(rows, values.first_kind == "a verdict", notes)


class _Values:
    """Reads a column in which all are numbers with one decimal mark, or all are verdicts."""

    def __init__(self) -> None:
        self.first_kind = ""
        self._first_mark = ""

    def read(self, row: FileRow) -> float | None:
        written = row.text("score")
        text = unicodedata.normalize("NFKC", written).replace("−", "-")
        if is_missing(text):
            return None
        if text.upper() in _SCORE_OF:
            kind, value = "a verdict", _SCORE_OF[Verdict(text.upper())]
        elif _NUMBER.fullmatch(text) and math.isfinite(value := float(text.replace(",", "."))):
            kind = "a number"
        else:
            row.fault("score", f"{quoted(written)} is not a finite number. Mend it or empty it.")
            return None
        mark = "," if "," in text else "." if "." in text else ""
        self.first_kind, self._first_mark = self.first_kind or kind, self._first_mark or mark
        if kind != self.first_kind:
            row.fault("score", f"This is {kind}, but the first score is {self.first_kind}.")
        elif mark and mark != self._first_mark:
            cause = f"has “{mark}” where a score above has “{self._first_mark}”"
            row.fault("score", f"{quoted(written)} {cause}. Write all with a decimal point alone.")
        return value


def _table_row(row: FileRow, values: _Values) -> ScoreRow:
    item, filler = row.name("item"), row.text("filler")
    for field, text in (("item", item), ("filler", filler)):
        if not text:
            row.fault(field, "This is empty. Fill it in or remove the row.")
    return ScoreRow(row.number, item, filler, values.read(row), row.text("sentence"))


def _lines(text: str) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip("\t ,;"):
            yield number, line.strip(" \r")


def _is_semeval(text: str) -> bool:
    """Whether most of the first lines are a key and one value."""
    first = [_SEMEVAL_ROW.fullmatch(line[:300]) for _, line in _lines(text[:5000])][:20]
    return bool(first) and 2 * sum(map(bool, first)) >= len(first)


def _semeval_rows(text: str, values: _Values, faults: Faults) -> Iterator[ScoreRow]:
    for index, (number, line) in enumerate(_lines(text)):
        if found := _SEMEVAL_ROW.fullmatch(line):
            cells = {"item": found["item"], "score": found["value"] or found["plain"] or ""}
            row = FileRow(number, cells, {}, faults)
            yield ScoreRow(number, row.name("item"), int(found["place"]), values.read(row))
        elif index:  # the first line may be a header
            faults.add(number, "", "This is not a key like 42_1, a tab and a score.")
