"""How a report writes numbers and models' names, and the tables and sections that hold them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from clozeplaus.analysis.intervals import Estimate
from clozeplaus.phrases import listed
from clozeplaus.results import ENSEMBLE

NOTHING = "–"

Format = Callable[[float], str]


def number(value: float) -> str:
    return f"{value:.2f}".replace("-0.00", "0.00").replace("-", "−")


def signed(value: float) -> str:
    return f"+{number(value)}" if round(value, 2) > 0 else number(value)


def small(value: float) -> str:
    """For raw values that two decimals would not show, such as probabilities."""
    return f"{value:.2g}".replace("-", "−")


def percent(value: float) -> str:
    return f"{round(100 * value)}%".replace("-", "−")


def points(gap: float) -> str:
    """A difference of two shares, in percentage points."""
    return f"{round(100 * gap):+}".replace("+0", "0").replace("-", "−")


def p_value(value: float | None) -> str:
    return NOTHING if value is None else "< 0.001" if value < 0.001 else f"{value:.3f}"


def bounds(estimate: Estimate, written: Format = number) -> str:
    """The interval, or why there is none."""
    if estimate.low is None or estimate.high is None:
        return estimate.reason
    return f"{written(estimate.low)} to {written(estimate.high)}"


def with_interval(estimate: Estimate, written: Format = number) -> str:
    """A figure that is defined, followed by its interval if it has one."""
    interval = "" if estimate.low is None else f" (95% interval {bounds(estimate, written)})"
    return written(estimate.value or 0) + interval


def called(*models: str) -> str:
    return listed([f"the {name}" if name == ENSEMBLE else name for name in models])


def opening(*models: str) -> str:
    """Models at the start of a sentence, where their own names keep their small letters."""
    return "T" + called(*models)[1:] if models[0] == ENSEMBLE else called(*models)


def shortened(text: str, width: int) -> str:
    """On one line. The middle goes, since long names often differ only in their ends."""
    line, half = " ".join(text.split()), (width - 1) // 2
    return line if len(line) <= width else f"{line[:half]}…{line[-half:]}"


@dataclass(frozen=True)
class EstimateCell:
    estimate: Estimate
    written: Format = number

    @property
    def value(self) -> str:
        return "undefined" if self.estimate.value is None else self.written(self.estimate.value)

    @property
    def remark(self) -> str:
        """The interval, or why it or the value is missing."""
        return bounds(self.estimate, self.written)

    def __str__(self) -> str:
        return f"{self.value} ({self.remark})" if self.remark else self.value


Cell = str | EstimateCell


def is_undefined(cell: Cell) -> bool:
    return cell == NOTHING if isinstance(cell, str) else cell.estimate.value is None


@dataclass(frozen=True)
class Table:
    """The first column names the rows."""

    header: list[str]
    rows: list[list[Cell]]

    @classmethod
    def of(cls, header: Sequence[str], rows: Sequence[Sequence[Cell]]) -> "Table":
        """Without the columns that are undefined in every row."""
        kept = [
            at
            for at in range(len(header))
            if not at or not all(is_undefined(row[at]) for row in rows)
        ]
        return cls([header[at] for at in kept], [[row[at] for at in kept] for row in rows])

    def narrowed(self) -> "Table":
        """Turned on its side, if it has many columns and that gives fewer."""
        if len(self.header) <= max(len(self.rows) + 1, 5):
            return self
        first, *turned = zip(self.header, *self.rows, strict=True)
        return Table.of(list(map(str, first)), turned)


@dataclass(frozen=True)
class Section:
    """Sentences and a table, as the page, the files and the command show them.

    `note` explains the table.
    """

    title: str
    findings: list[str]
    table: Table | None = None
    note: str = ""

    @property
    def has_table(self) -> bool:
        return bool(self.table and self.table.rows and self.table.header[1:])
