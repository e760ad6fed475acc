"""A row of any kind of file, read cell by cell, and the faults that turn up on the way."""

import json
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime

from clozeplaus.errors import InputError
from clozeplaus.formats.limits import MAX_NAME_LENGTH
from clozeplaus.items import MAX_TEXT_LENGTH, UNSTORABLE, check_text

MAX_FAULTS_SHOWN = 200

_FLAGS = dict.fromkeys(("true", "yes", "y", "1", "1.0"), True) | dict.fromkeys(
    ("false", "no", "n", "0", "0.0"), False
)


@dataclass(frozen=True)
class Unreadable:
    """Stands for a cell or a row. A cell's `cause` matters only if its column is used."""

    cause: str


Cell = str | list[str] | datetime | Unreadable
# Rows of cells, each with the number that a spreadsheet shows beside it.
Grid = Iterator[tuple[int, list[Cell] | Unreadable]]


@dataclass
class Faults:
    """Everything wrong with a file, so that one round of mending is enough."""

    unit: str = "Row"
    count: int = 0
    _shown: list[tuple[int, str]] = field(default_factory=list)

    def add(self, number: int, column: str, cause: str) -> None:
        self.count += 1
        if self.count <= MAX_FAULTS_SHOWN:
            self._shown.append((number, f"{self.place(number, column)}: {cause}"))

    def place(self, number: int, column: str) -> str:
        return f"{self.unit} {number}" + (f", column {quoted(column)}" if column else "")

    def check(self) -> None:
        """Raise one error that lists them, if there are any."""
        if not self.count:
            return
        lines = [line for _, line in sorted(self._shown, key=lambda fault: fault[0])]
        if self.count > len(lines):
            lines.append(f"… and {self.count - len(lines):,} more.")
        summary = "one fault" if self.count == 1 else f"{self.count:,} faults"
        raise InputError("\n".join([f"It has {summary}, so nothing was read.", *lines]))


@dataclass
class FileRow:
    """Cells by field. A getter that meets a bad cell notes the fault and returns nothing."""

    number: int
    cells: Mapping[str, Cell]
    headings: Mapping[str, str]
    faults: Faults
    faulty: frozenset[str] = frozenset()

    def fault(self, field: str, cause: str) -> None:
        """Note the first fault of a cell; later ones would only follow from it."""
        if field not in self.faulty:
            self.faulty |= {field}
            self.faults.add(self.number, self.headings.get(field, field), cause)

    def place(self, field: str) -> str:
        return self.faults.place(self.number, self.headings.get(field, field))

    def shown(self, field: str) -> str:
        """Any cell as text, with no fault: for a column that is only passed along."""
        cell = self.cells.get(field, "")
        if isinstance(cell, datetime):
            return cell.isoformat(" ").removesuffix(" 00:00:00")
        if isinstance(cell, Unreadable):
            return ""
        text = cell if isinstance(cell, str) else json.dumps(cell, ensure_ascii=False)
        return UNSTORABLE.sub("", text).strip()

    def text(self, field: str) -> str:
        cell = self.cells.get(field, "")
        if isinstance(cell, str):
            return cell and self.tidy(field, cell)
        if isinstance(cell, datetime):
            cause = "The spreadsheet made a date of this. Format the cell as text and retype it."
        else:
            cause = cell.cause if isinstance(cell, Unreadable) else "This is a list. Give one text."
        self.fault(field, cause)
        return ""

    def tidy(self, field: str, text: str) -> str:
        """`text` without what depends on the system that saved it: line ends and accent forms."""
        try:
            check_text("cell", text, MAX_TEXT_LENGTH)
        except InputError as error:
            self.fault(field, str(error))
            return ""
        return unicodedata.normalize("NFC", text.replace("\r\n", "\n").replace("\r", "\n").strip())

    def name(self, field: str) -> str:
        """An id or another short text."""
        text = self.text(field)
        if len(text) > MAX_NAME_LENGTH:
            self.fault(field, f"This has {len(text):,} characters. Keep to {MAX_NAME_LENGTH}.")
        return text

    def flag(self, field: str) -> bool | None:
        text = self.text(field)
        if text and text.lower() not in _FLAGS:
            self.fault(field, f"{quoted(text)} is neither true nor false. Write one of those.")
        return _FLAGS.get(text.lower())

    def time(self, field: str) -> datetime | None:
        """In UTC, which is also assumed where the cell names no zone."""
        cell = self.cells.get(field)
        text = cell.isoformat() if isinstance(cell, datetime) else self.text(field)
        if not text:
            return None
        try:
            time = datetime.fromisoformat(text.replace("/", "-"))
            return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
        except (ValueError, OverflowError):
            remedy = "Write it like 2026-01-31 14:05, or ignore the column (`--column ignore=…`)."
            self.fault(field, f"{quoted(text)} is not a time with the year first. {remedy}")
            return None


class Remarks:
    """What was guessed or passed over in many cells, to be said once with the first place."""

    def __init__(self) -> None:
        self._places: dict[str, tuple[str, int]] = {}

    def add(self, remark: str, row: FileRow, field: str) -> None:
        first, count = self._places.get(remark) or (row.place(field), 0)
        self._places[remark] = first, count + 1

    def sentences(self) -> list[str]:
        return [
            f"{first}{f' and {count - 1:,} more' if count > 1 else ''}: {remark}."
            for remark, (first, count) in self._places.items()
        ]


def extra_field(heading: str) -> str:
    """The key in `FileRow.cells` of a column that has no role."""
    return f"extra:{heading}"


def listed(texts: Sequence[str], most: int = 25) -> str:
    more = f" and {len(texts) - most:,} more" if len(texts) > most else ""
    return ", ".join(map(quoted, texts[:most])) + more


def quoted(text: str) -> str:
    """A file's text for a message: short, on one line, and harmless to a terminal."""
    shown = "".join(char if char.isprintable() else " " for char in text[:60])
    return f"“{shown}…”" if len(text) > 60 else f"“{shown}”"
