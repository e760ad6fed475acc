"""A model's scores from a file: a table of item, filler and score, or a SemEval submission."""

import math
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from clozeplaus.formats.headings import Column, Role, Schema
from clozeplaus.formats.item_columns import CONTEXT
from clozeplaus.formats.options import DEFAULT_OPTIONS, ReadOptions
from clozeplaus.formats.ratings import mention
from clozeplaus.formats.rows import Faults, FileRow, Mention, all_quoted, is_missing, quoted
from clozeplaus.formats.tables import as_text, name_of, named, open_table, read_bytes
from clozeplaus.items import Verdict

ROLES = ("item", "filler", "score", "sentence")

_LAYOUT = "item|sentence filler|sentence score"
# A comma after the key rules out a decimal comma, or the row `a_1,10,5` would pass for a score.
_SEMEVAL_ROW = re.compile(
    r'"?(?P<item>[^\t]{1,200}?)_(?P<place>[0-9]{1,4})"?'
    r'(?: *[\t;] *"?(?P<value>[^\t;"]*)"?| *[, ] *"?(?P<plain>[^\t;," ]*)"?)[\t;, ]*'
)
_NUMBER = re.compile(r"[+-]?([0-9]+([.,][0-9]*)?|[.,][0-9]+)([eE][+-]?[0-9]+)?")
_SCORE_OF = {Verdict.IMPLAUSIBLE: 1.0, Verdict.NEUTRAL: 3.0, Verdict.PLAUSIBLE: 5.0}


@dataclass(frozen=True, slots=True)
class ScoreRow:
    """`value` is None if it is missing."""

    row: int
    about: Mention
    value: float | None


@dataclass(frozen=True)
class ScoreFile:
    """With `verdicts`, the file held SemEval's labels, which are read as 1, 3 and 5."""

    rows: list[ScoreRow]
    verdicts: bool
    notes: list[str]


def schema(options: ReadOptions) -> Schema:

    def holds_scores(column: Column, _: object) -> bool:
        return column.mostly(lambda cell: _score(cell) is not None)

    roles = {
        "item": Role("item | itemid itemnum itemnumber | id"),
        "sentence": Role("sentence"),
        "filler": Role(
            "filler | candidate option target choice word",
            lambda column, _: bool(column.filled) and not column.holds_marks,
        ),
        "score": Role("score prediction value surprisal logprob probability | raw", holds_scores),
        **{field: Role(field) for field in CONTEXT},
    }
    advice = (
        "Give it a header with “item”, “filler” and “score”, or SemEval rows such as "
        f"42_1, a tab and a score. Or say which column is which ({options.advice('score')})."
    )
    return Schema(roles, [_LAYOUT], ROLES, advice, options)


def read_scores(
    source: Path | bytes, name: str = "", options: ReadOptions = DEFAULT_OPTIONS
) -> ScoreFile:
    """Every row of a file, or an InputError that lists every fault. `name` is an upload's."""
    name, values = name_of(source, name), _Values()
    with named(name):
        content = read_bytes(source)
        if _is_semeval(text := as_text(content)):
            faults = Faults()
            keyed = semeval_rows(text, faults)
            rows = [ScoreRow(row.number, about, values.read(row)) for about, row in keyed]
            faults.check()
            return ScoreFile(rows, values.first_kind == "a verdict", [])
    with open_table(content, name, schema(options)) as table:
        table.choose(table.sample())
        table.require(_LAYOUT)
        rows = [ScoreRow(row.number, mention(row), values.read(row)) for row in table.rows]
    notes = [f"These columns are not used: {all_quoted(table.unused)}."] if table.unused else []
    return ScoreFile(rows, values.first_kind == "a verdict", notes + table.notes)


def semeval_rows(text: str, faults: Faults) -> Iterator[tuple[Mention, FileRow]]:
    """Each line such as `42_1<TAB>value`, with the value as its field "score"."""
    for index, (number, line) in enumerate(_lines(text)):
        if found := _SEMEVAL_ROW.fullmatch(line):
            row = FileRow(
                number, {"": found["value"] or found["plain"] or ""}, {"score": ""}, faults
            )
            yield Mention(found["item"].strip(), number=int(found["place"])), row
        elif index:  # the first line may be a header
            faults.add(number, "", "This is not a key like 42_1, a tab and a score.")


def _lines(text: str) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip("\t ,;"):
            yield number, line.strip(" ")


def _is_semeval(text: str) -> bool:
    """Whether most of the first lines are a key and one value."""
    first = [_SEMEVAL_ROW.fullmatch(line[:300]) for _, line in _lines(text[:5000])][:20]
    return bool(first) and 2 * sum(map(bool, first)) >= len(first)


def _score(written: str) -> float | None:
    text = unicodedata.normalize("NFKC", written).replace("−", "-")
    if text.upper() in _SCORE_OF:
        return _SCORE_OF[Verdict(text.upper())]
    value = float(text.replace(",", ".")) if _NUMBER.fullmatch(text) else math.nan
    return value if math.isfinite(value) else None


class _Values:
    """Reads a column in which all are numbers with one decimal mark, or all are verdicts."""

    def __init__(self) -> None:
        self.first_kind = ""
        self._first_mark = ""

    def read(self, row: FileRow) -> float | None:
        text = row.text("score")
        if is_missing(text):
            return None
        if (value := _score(text)) is None:
            row.fault("score", f"{quoted(text)} is not a finite number. Mend it or empty it.")
            return None
        kind = "a verdict" if text.isalpha() else "a number"
        mark = "," if "," in text else "." if "." in text else ""
        self.first_kind, self._first_mark = self.first_kind or kind, self._first_mark or mark
        if kind != self.first_kind:
            row.fault("score", f"This is {kind}, but the first score is {self.first_kind}.")
        elif mark and mark != self._first_mark:
            cause = f"has “{mark}” where a score above has “{self._first_mark}”"
            row.fault("score", f"{quoted(text)} {cause}. Write all with a decimal point alone.")
        return value
