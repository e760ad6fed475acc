"""A row of any kind of file: its cells as text, numbers and lists, their limits and faults."""

import ast
import json
import math
import re
import unicodedata
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime

from clozeplaus.errors import InputError
from clozeplaus.items import MAX_TEXT_LENGTH, UNSTORABLE, check_text, comma_parts
from clozeplaus.rating_scale import HIGHEST, LOWEST, RatingScale
from clozeplaus.text.blanks import BLANK_SPELLINGS

MAX_FILE_BYTES = 200_000_000
MAX_UNPACKED_BYTES = 500_000_000
MAX_ROWS = 1_000_000
MAX_COLUMNS = 2_000
MAX_NAME_LENGTH = 200
MAX_FAULTS_SHOWN = 200

EMPTY = "This is empty. Fill it in or remove the row."


def check_limit(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise InputError(f"It has {count:,} {what}, and the limit is {limit:,}. Make it smaller.")


def quoted(text: str, most: int = 60) -> str:
    """A file's text for a message: short, on one line, and harmless to a terminal."""
    shown = "".join(char if char.isprintable() else " " for char in text[:most])
    return f"“{shown}…”" if len(text) > most else f"“{shown}”"


def all_quoted(texts: Sequence[str], most: int = 25) -> str:
    more = f" and {len(texts) - most:,} more" if len(texts) > most else ""
    return ", ".join(map(quoted, texts[:most])) + more


@dataclass(frozen=True)
class Unreadable:
    """Stands for a cell or a row. A cell's `cause` matters only if its column is used."""

    cause: str


class JsonList(str):
    """A JSON file's list of texts, kept as its JSON so that it takes no more room than a text."""


class LiteralNA(str):
    """The letters NA where the file marks them as text, so they are not R's empty cell."""


Cell = str | datetime | Unreadable
# Rows of cells, each with the number that a spreadsheet shows beside it.
Grid = Iterator[tuple[int, Sequence[Cell] | Unreadable]]


@dataclass(frozen=True, slots=True)
class Mention:
    """All that a file says of the filler that it means. Any part may be empty.

    `sentence` has a blank or is whole. `number` is the filler's place in the lead's items file,
    from 1. `context` has (field, text) for the title, section, previous and following text.
    """

    item: str = ""
    sentence: str = ""
    filler: str = ""
    number: int = 0
    context: tuple[tuple[str, str], ...] = ()


@dataclass
class Faults:
    """Everything wrong with a file, so that one round of mending is enough.

    A remark is no fault: it says how some cells were read, once, with the first place.
    """

    unit: str = "Row"
    count: int = 0
    _shown: list[tuple[int, str]] = field(default_factory=list)
    _remarks: dict[str, tuple[str, int]] = field(default_factory=dict)

    def add(self, number: int, column: str, cause: str) -> None:
        self.count += 1
        if self.count <= MAX_FAULTS_SHOWN:
            self._shown.append((number, f"{self.place(number, column)}: {cause}"))

    def remark(self, number: int, column: str, remark: str) -> None:
        first, count = self._remarks.get(remark) or (self.place(number, column), 0)
        self._remarks[remark] = first, count + 1

    def place(self, number: int, column: str) -> str:
        return f"{self.unit} {number}" + (f", column {quoted(column)}" if column else "")

    def remarks(self) -> list[str]:
        return [
            f"{first}{f' and {count - 1:,} more' if count > 1 else ''}: {remark}"
            for remark, (first, count) in self._remarks.items()
        ]

    def check(self) -> None:
        """Raise one error that lists them, if there are any."""
        if not self.count:
            return
        lines = [line for _, line in sorted(self._shown, key=lambda fault: fault[0])]
        if self.count > len(lines):
            lines.append(f"… and {self.count - len(lines):,} more.")
        summary = "one fault" if self.count == 1 else f"{self.count:,} faults"
        raise InputError("\n".join([f"It has {summary}, so nothing was read.", *lines]))


def extra_field(heading: str) -> str:
    """The field by which a row gives any column's cell, whether or not the column has a role."""
    return f"extra:{heading}"


def shown(cell: Cell) -> str:
    """Any cell as text, with no fault."""
    if isinstance(cell, str):
        return cell and UNSTORABLE.sub("", cell).strip()
    return cell.isoformat(" ").removesuffix(" 00:00:00") if isinstance(cell, datetime) else ""


FLAGS = dict.fromkeys(("true", "yes", "y", "1", "1.0"), True) | dict.fromkeys(
    ("false", "no", "n", "0", "0.0"), False
)
_WEB_ADDRESS = re.compile(r"://|www\.")
_LIST_ADVICE = 'Write the list like ["salt", "sea salt"].'


@dataclass(slots=True)
class FileRow:
    """`cells` are by heading, and `headings` by field.

    A getter that meets a bad cell notes the fault and returns nothing.
    """

    number: int
    cells: dict[str, Cell]
    headings: Mapping[str, str]
    faults: Faults
    faulty: frozenset[str] = frozenset()

    def cell(self, field: str) -> Cell:
        return self.cells.get(self.headings[field], "") if field in self.headings else ""

    def fault(self, field: str, cause: str) -> None:
        """Note the first fault of a cell; later ones would only follow from it."""
        if field not in self.faulty:
            self.faulty |= {field}
            self.faults.add(self.number, self.headings.get(field, ""), cause)

    def remark(self, field: str, remark: str) -> None:
        self.faults.remark(self.number, self.headings.get(field, ""), remark)

    def place(self, field: str) -> str:
        return self.faults.place(self.number, self.headings.get(field, ""))

    @property
    def label(self) -> str:
        """Such as "row 4", for a message about another row."""
        return f"{self.faults.unit.lower()} {self.number}"

    def shown(self, field: str) -> str:
        return shown(self.cell(field))

    def text(self, field: str) -> str:
        cell = self.cell(field)
        if isinstance(cell, JsonList):
            cause = "This is a list. Give one text."
        elif isinstance(cell, str):
            return cell and self._tidy(field, cell)
        elif isinstance(cell, datetime):
            cause = "The spreadsheet made a date of this. Format the cell as text and retype it."
        else:
            cause = cell.cause
        self.fault(field, cause)
        return ""

    def name(self, field: str) -> str:
        """An id or another short text."""
        text = self.text(field)
        if len(text) > MAX_NAME_LENGTH:
            self.fault(field, f"This has {len(text):,} characters. Keep to {MAX_NAME_LENGTH}.")
        return text

    def listing(self, field: str) -> tuple[list[str], str]:
        """The parts of a list in a cell, and what separates them if it has no brackets."""
        cell = self.cell(field)
        text = self._tidy(field, cell) if isinstance(cell, JsonList) else self.text(field)
        try:
            parts = _bracketed(text)
        except ValueError:
            self.fault(field, f"{quoted(text)} is not a well-formed list. {_LIST_ADVICE}")
            return [], ""
        return _separated(text) if parts is None else ([self._tidy(field, p) for p in parts], "")

    def flag(self, field: str) -> bool | None:
        text = self.text(field)
        if text and text.lower() not in FLAGS:
            self.fault(field, f"{quoted(text)} is neither true nor false. Write one of those.")
        return FLAGS.get(text.lower())

    def time(self, field: str, ignoring: str) -> datetime | None:
        """In UTC, which is also assumed where the cell names no zone. `ignoring` is advice."""
        cell = self.cell(field)
        text = cell.isoformat() if isinstance(cell, datetime) else self.text(field)
        if is_missing(text):
            return None
        try:
            time = datetime.fromisoformat(text.replace("/", "-"))
            return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
        except (ValueError, OverflowError):
            remedy = f"Write it like 2026-01-31 14:05, or ignore the column ({ignoring})."
            self.fault(field, f"{quoted(text)} is not a time with the year first. {remedy}")
            return None

    def _tidy(self, field: str, text: str) -> str:
        """`text` without what depends on the program that saved it."""
        try:
            check_text("cell", text, MAX_TEXT_LENGTH)
        except InputError as error:
            self.fault(field, str(error))
            return ""
        if "%2C" in text and not _WEB_ADDRESS.search(text):
            text = text.replace("%2C", ",").replace("%0A", "\n")
            self.remark(field, "%2C is read as a comma, as Ibex writes one.")
        return unicodedata.normalize("NFC", text.replace("\r\n", "\n").replace("\r", "\n").strip())


# Lists in a cell, as JSON, Python, NumPy, R or a person writes them

_WRAPPER = re.compile(
    r"(?:(?:np\.)?array|frozenset|set|list|tuple)\(([\[({].*[\])}])(?:,\s*dtype=[^,]*)?\)", re.S
)
_BRACKETED = re.compile(r"\[(.*)\]|(?:c|list)\((.*)\)|\((.*)\)|\{(.*)\}", re.DOTALL)
_ELEMENT = re.compile(
    r"""\s*(?:np\.\w+\()?(?:(u?(?:"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'))"""
    r"|([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)L?"
    r"|NA_character_|NA_real_|NA|NULL|None|null|nan|NaN)\)?(?:\s*,|\s+|$)\s*",
    re.DOTALL,
)
_SPACED_AMOUNTS = re.compile(r"[\d.,]+(?:, +[\d.,]+)+")


def _separated(text: str) -> tuple[list[str], str]:
    """The first separator that the text holds counts, so "salt, fine | sugar" has two parts."""
    separator = next((one for one in "\n|;" if one in text), ",")
    parts = comma_parts(text) if separator == "," else text.split(separator)
    return [part.strip() for part in parts], separator if parts[1:] else ""


def _bracketed(text: str) -> list[str] | None:
    """None if the text is not one pair of brackets round a list; ValueError for bad quotes."""
    if wrapped := _WRAPPER.fullmatch(text):
        text = wrapped[1]
    found = _BRACKETED.fullmatch(text)
    if not found or BLANK_SPELLINGS.fullmatch(text):
        return None
    inner = found[found.lastindex or 0].strip()
    if not _SPACED_AMOUNTS.fullmatch(inner) and (elements := _literals(inner)) is not None:
        return elements
    if not _is_balanced(inner):  # as in "(sea) salt, pepper (black)"
        return None
    if re.search(r"""(^|,)\s*["']""", inner):
        raise ValueError(inner)
    parts, separator = _separated(inner)
    return parts if separator or text[0] != "(" else None


def _literals(inner: str) -> list[str] | None:
    """Quoted strings and numbers with commas or, as NumPy prints them, only spaces between."""
    elements, position = [], 0
    while position < len(inner):
        if not (found := _ELEMENT.match(inner, position)):
            return None
        elements.append(_unquoted(found[1]) if found[1] else found[2] or "")
        position = found.end()
    return elements


def _unquoted(literal: str) -> str:
    with suppress(ValueError):
        return str(json.loads(literal))
    with suppress(SyntaxError), warnings.catch_warnings(action="ignore"):
        return str(ast.literal_eval(literal))
    raise ValueError(literal)


def _is_balanced(text: str) -> bool:
    depth = 0
    for bracket in re.findall(r"[][(){}]", text):
        depth += 1 if bracket in "[({" else -1
        if depth < 0:
            return False
    return depth == 0


# Ratings and gold scores

_NUMBER = r"[-+]?\d+(?:[.,]\d*)?(?:[eE][+-]?\d+)?"
_LABEL = r"[^\W\d_]\D*"
# "5", "5 - very plausible", "5 (very plausible)" or "Very plausible (5)".
_LABELLED = re.compile(
    rf"({_NUMBER})(?:[\s\-–—=:()]+{_LABEL})?|\(({_NUMBER})\)\s*{_LABEL}"
    rf"|{_LABEL}?(?:\(|\s)({_NUMBER})\)?"
)
_MISSING = frozenset(("", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", "-", "."))


def is_missing(text: str) -> bool:
    """Whether this is how R, pandas, SPSS or a person leaves a number out."""
    return text.lower() in _MISSING


def number(text: str) -> float | None:
    """The number that `text` spells, with a decimal point or comma, and perhaps with its label."""
    found = _LABELLED.fullmatch(unicodedata.normalize("NFKC", text[:200]))
    value = float(found[found.lastindex or 0].replace(",", ".")) if found else math.nan
    return value if math.isfinite(value) else None


class OtherScale(InputError):
    """The file's numbers are not on the scale. `scale` holds them all, if any study's can."""

    def __init__(self, message: str, scale: RatingScale | None) -> None:
        super().__init__(message)
        self.scale = scale


@dataclass
class ScaleCheck:
    """Sees each of a file's numbers, so that another scale gets one message and not one a row.

    `otherwise` is more advice for numbers that no study's scale holds.
    """

    scale: RatingScale
    what: str
    otherwise: str = ""
    low: float = math.inf
    high: float = -math.inf
    _outside: int = 0
    _first: str = ""

    def see(self, value: float, row: FileRow, field: str) -> None:
        self.low, self.high = min(self.low, value), max(self.high, value)
        if not self.scale.low <= value <= self.scale.high:
            self._outside += 1
            self._first = self._first or f"{quoted(f'{value:g}')} ({row.place(field)})"

    def check(self) -> None:
        if not self._outside:
            return
        seen = f"are all {self.low:g}"
        if self.low != self.high:
            seen = f"run from {self.low:g} to {self.high:g}"
        which = "The only one" if self._outside == 1 else f"The first of {self._outside:,}"
        cause = (
            f"Its {self.what} {seen}, but the scale is {self.scale}. {which} outside it is "
            f"{self._first}."
        )
        if self.low < LOWEST or self.high > HIGHEST:
            raise OtherScale(
                f"{cause} Correct any typing error. A study’s scale lies within "
                f"{LOWEST}–{HIGHEST}, so convert any other first.{self.otherwise}",
                None,
            )
        low = min(math.floor(self.low), self.scale.low)
        high = min(max(math.ceil(self.high), low + len(self.scale.points) - 1), HIGHEST)
        slip = "If that is a typing error, correct it. " if self._outside == 1 else ""
        raise OtherScale(
            f"{cause} {slip}If the file is on another scale, use a study with that scale (such as "
            f"`--scale {low}-{high}`, or under Settings) and keep every row.",
            RatingScale(low, high),
        )
