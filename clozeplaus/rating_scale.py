"""The scale that a study's raters answer on."""

import re
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar

from clozeplaus.errors import InputError
from clozeplaus.items import IMPLAUSIBLE_UP_TO, PLAUSIBLE_FROM, Verdict, check_text

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd
    from numpy.typing import NDArray

Numbers = TypeVar("Numbers", float, "NDArray[np.float64]", "pd.Series[float]")

# Each point has a button on the Rate page, and a phone has room for eleven.
LOWEST, HIGHEST = 0, 10
MAX_LABEL_LENGTH = 60

_FIVE_LABELS = ("Very implausible", "Implausible", "Neutral", "Plausible", "Very plausible")
_RANGE = re.compile(r"\s*(-?[0-9]{1,4})\s*(?:-|–|\.\.|to)\s*([-+]?[0-9]{1,4})\s*")


@dataclass(frozen=True)
class RatingScale:
    """The whole numbers from `low` to `high`; higher means more plausible.

    `labels` are the lead's own: none, two for the ends, or one for each point.
    """

    low: int = 1
    high: int = 5
    labels: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if not LOWEST <= self.low < self.high <= HIGHEST:
            raise InputError(
                f"A scale cannot run from {self.low} to {self.high}. Give a lower and then a "
                f"higher number, from {LOWEST} to {HIGHEST}, such as 1-7."
            )
        if len(self.labels) not in (0, 2, len(self.points)):
            raise InputError(
                f"The scale {self} has {len(self.points)} points, and the number of labels is "
                f"{len(self.labels)}. Give one for each point, or two for the ends."
            )
        for label in self.labels:
            check_text("scale’s label", label, MAX_LABEL_LENGTH)

    def __str__(self) -> str:
        return f"{self.low}–{self.high}"

    @classmethod
    def parse(cls, text: str, labels: tuple[str, ...] = ()) -> "RatingScale":
        """From text such as `1-7`."""
        found = _RANGE.fullmatch(text)
        if not found:
            raise InputError(f"“{text}” is not a scale. Write it as LOW-HIGH, such as 1-7.")
        return cls(int(found[1]), int(found[2]), labels)

    @property
    def points(self) -> range:
        return range(self.low, self.high + 1)

    @property
    def point_labels(self) -> tuple[str, ...]:
        """What raters read: one for each point, empty where the point has none."""
        count = len(self.points)
        labels = self.labels or (_FIVE_LABELS if count == 5 else _FIVE_LABELS[::4])
        return labels if len(labels) == count else (labels[0], *[""] * (count - 2), labels[1])

    @property
    def bands(self) -> tuple[float, float]:
        """A mean rating is implausible up to the first, and plausible from the second."""
        return self.from_five(IMPLAUSIBLE_UP_TO), self.from_five(PLAUSIBLE_FROM)

    def verdict(self, mean: float) -> Verdict:
        implausible_up_to, plausible_from = self.bands
        if mean <= implausible_up_to:
            return Verdict.IMPLAUSIBLE
        return Verdict.PLAUSIBLE if mean >= plausible_from else Verdict.NEUTRAL

    def is_disputed(self, count: Any, total: Any, squares: Any) -> Any:
        """Whether ratings with this count, sum and sum of squares vary more than random answers.

        Their sample variance does not grow with their number. Takes arrays or SQL expressions too.
        """
        spread = 12 * (count * squares - total * total)
        return spread > (len(self.points) ** 2 - 1) * count * (count - 1)

    def to_five(self, values: Numbers) -> Numbers:
        """Linearly onto the 1-5 scale of models' scores."""
        return (values - self.low) * 4 / (self.high - self.low) + 1

    def from_five(self, scores: Numbers) -> Numbers:
        return (scores - 1) * (self.high - self.low) / 4 + self.low

    def checked(self, value: float) -> int:
        """`value` as a rating."""
        if isinstance(value, bool) or value not in self.points:
            raise InputError(
                f"“{value}” is not a rating. Give a whole number from {self.low} to {self.high}."
            )
        return int(value)

    def checked_mean(self, value: float, what: str) -> float:
        """A gold score or an adjudicated value, which may lie between two points."""
        if not self.low <= value <= self.high:
            raise InputError(
                f"The {what} is {value:g}. Give a number from {self.low} to {self.high}."
            )
        return float(value)


FIVE_POINTS = RatingScale()


def default_guidelines(scale: RatingScale) -> str:
    middle = (scale.low + scale.high) / 2
    doubtful = f"{middle:g}" if middle.is_integer() else "In between"
    return (
        "Each item is a step from a how-to guide with one word or phrase highlighted. Rate how "
        "plausible the highlighted words are in that place.\n\n"
        f"{scale.high}: they make complete sense here; the author could well have written them.\n"
        f"{doubtful}: they are possible, but odd or doubtful.\n"
        f"{scale.low}: they make no sense here.\n\n"
        "Judge each filler by itself: several, or none, may fit. Judge the meaning, and overlook "
        "slips of spelling or grammar elsewhere in the text. (...) marks text that was left out."
    )
