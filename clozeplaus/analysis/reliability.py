"""Krippendorff's alpha for ordinal ratings, where not everybody rated everything."""

from dataclasses import dataclass

import numpy as np

from clozeplaus.analysis.correlation import Integers

POINTS = 5


@dataclass(frozen=True)
class Alpha:
    """From the `n` fillers with two ratings or more. `reason` says why `value` is None."""

    value: float | None
    n: int
    reason: str = ""


def tally(fillers: Integers, filler_count: int, ratings: Integers) -> Integers:
    """How often each filler (rows) got each rating from 1 to 5 (columns)."""
    cells = fillers * POINTS + ratings - 1
    return np.bincount(cells, minlength=filler_count * POINTS).reshape(filler_count, POINTS)


def ordinal_alpha(tallies: Integers) -> Alpha:
    """1 less the ratio of the disagreement on a filler to that between any two ratings."""
    paired = tallies[tallies.sum(axis=1) >= 2].astype(float)
    if not len(paired):
        return Alpha(None, 0, "no filler has been rated by two people")
    totals = paired.sum(axis=0)
    if np.count_nonzero(totals) == 1:
        return Alpha(None, len(paired), "all ratings of the shared fillers are equal")
    # The ordinal distance of two points is the square of the gap between their average ranks.
    ranks = np.cumsum(totals) - totals / 2
    distances = np.subtract.outer(ranks, ranks) ** 2
    coincidences = (paired / (paired.sum(axis=1, keepdims=True) - 1)).T @ paired
    expected = totals @ distances @ totals / (totals.sum() - 1)
    return Alpha(float(1 - (coincidences * distances).sum() / expected), len(paired))
