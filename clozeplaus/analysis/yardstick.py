"""The human yardstick: a model takes each rater's seat and faces the same test.

The test is agreement with the mean of the other raters, on the fillers that this rater rated.
Against the mean of all raters a model would have it easier, as that mean is less noisy.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from clozeplaus.analysis.correlation import MIN_FILLERS, Floats, Integers, spearman_by_group


@dataclass(frozen=True)
class RaterComparison:
    """A rater's `own` correlation on `n` fillers, and each model's; or the `reason` for none."""

    rater: int
    n: int
    own: float | None
    models: dict[str, float]
    reason: str = ""


@dataclass(frozen=True)
class Yardstick:
    """`people` and `models` are means over the seats with a figure, weighted by their fillers."""

    seats: tuple[RaterComparison, ...]
    people: float | None
    models: dict[str, float]


def measure(
    raters: Integers, fillers: Integers, ratings: Integers, scores: Mapping[str, Floats]
) -> Yardstick:
    """The first three have an entry a rating; raters and fillers are numbered from 0.

    `scores` go by filler. A filler that some model lacks (NaN) is left out for everyone.
    """
    rater_count = int(raters.max(initial=-1)) + 1
    others = np.bincount(fillers)[fillers] - 1
    rest = (np.bincount(fillers, ratings)[fillers] - ratings) / np.maximum(others, 1)
    columns = np.column_stack([rest, ratings, *(one[fillers] for one in scores.values())])
    usable = (others > 0) & ~np.isnan(columns).any(axis=1)
    sizes = np.bincount(raters[usable], minlength=rater_count)
    first, *rest = columns[usable].T
    found = np.column_stack(
        [spearman_by_group(raters[usable], rater_count, first, one) for one in rest]
    )
    seats = tuple(
        _seat(rater, int(sizes[rater]), found[rater], list(scores)) for rater in range(rater_count)
    )
    counted = [seat for seat in seats if seat.own is not None]
    if not counted:
        return Yardstick(seats, None, {})
    figures = np.array([[seat.own, *seat.models.values()] for seat in counted], dtype=float)
    people, *models = np.average(figures, axis=0, weights=[seat.n for seat in counted]).tolist()
    return Yardstick(seats, people, dict(zip(scores, models, strict=True)))


def _seat(rater: int, size: int, found: Floats, models: list[str]) -> RaterComparison:
    if size < MIN_FILLERS:
        return RaterComparison(
            rater, size, None, {}, f"needs {MIN_FILLERS} fillers that others rated too"
        )
    if np.isnan(found[0]):
        return RaterComparison(
            rater, size, None, {}, "their ratings, or the others’ means, are all equal"
        )
    # A model whose scores are all equal here has ranked nothing. Leaving the seat out of its mean
    # alone would judge it on other fillers than the rest.
    own, *rest = np.nan_to_num(found).tolist()
    return RaterComparison(rater, size, own, dict(zip(models, rest, strict=True)))
