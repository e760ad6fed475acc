"""A condition's mean, and the difference of two, with an interval for other items and raters.

The variance is that between items plus that between raters, less the noise that both hold, with
Satterthwaite's degrees of freedom. Without single ratings this is the paired t-test, or Welch's.
"""

from dataclasses import dataclass

import numpy as np

from clozeplaus.analysis import intervals
from clozeplaus.analysis.correlation import Floats, Integers
from clozeplaus.analysis.intervals import Difference, Estimate
from clozeplaus.analysis.ratings import Ratings

# A variance and its degrees of freedom.
_Part = tuple[float, int]


@dataclass(frozen=True)
class _Side:
    """One condition: its fillers' rows, their weights, which sum to 1, and its sign."""

    rows: Integers
    weights: Floats
    sign: int = 1


def mean(
    values: Floats, items: Integers, rows: Integers | None = None, ratings: Ratings | None = None
) -> Estimate:
    """Of all `values` that are not NaN, or of those in `rows`.

    `values` and `items` go by filler. Give the `ratings` if the values are their means.
    """
    rows = _known(values, np.arange(len(values)) if rows is None else rows)
    if not len(rows):
        return Estimate.undefined(intervals.NOTHING_TO_COMPARE)
    found = _weighted(values, items, [_Side(rows, _evenly(rows))], ratings)
    return Estimate(found.value, found.low, found.high, found.n, found.items, found.reason)


def difference(
    values: Floats,
    items: Integers,
    first: Integers,
    second: Integers,
    ratings: Ratings | None = None,
) -> Difference:
    """The mean of the rows `first` less that of `second`. The other arguments are as in `mean`.

    Where the conditions are paired, it is the mean difference within the items that have both.
    """
    first, second = _known(values, first), _known(values, second)
    if not len(first) or not len(second):
        return Difference.undefined(intervals.NOTHING_TO_COMPARE)
    if not are_paired(items[first], items[second]):
        sides = [_Side(first, _evenly(first)), _Side(second, _evenly(second), -1)]
        return _weighted(values, items, sides, ratings)
    both, sides = np.intersect1d(items[first], items[second]), []
    for all_rows, sign in ((first, 1), (second, -1)):
        rows = all_rows[np.isin(items[all_rows], both)]
        _, numbers, sizes = np.unique(items[rows], return_inverse=True, return_counts=True)
        sides.append(_Side(rows, 1 / sizes[numbers] / len(both), sign))
    return _weighted(values, items, sides, ratings)


def are_paired(first_items: Integers, second_items: Integers) -> bool:
    """Whether most items of the smaller condition are in the other too."""
    first, second = np.unique(first_items), np.unique(second_items)
    return 2 * len(np.intersect1d(first, second)) > min(len(first), len(second))


def _known(values: Floats, rows: Integers) -> Integers:
    return rows[~np.isnan(values[rows])]


def _evenly(rows: Integers) -> Floats:
    return np.full(len(rows), 1 / len(rows))


def _weighted(
    values: Floats, items: Integers, sides: list[_Side], ratings: Ratings | None
) -> Difference:
    rows = np.concatenate([side.rows for side in sides])
    means = [float(side.weights @ values[side.rows]) for side in sides]
    value = sum(side.sign * own for side, own in zip(sides, means, strict=True))
    distinct, numbers = np.unique(items[rows], return_inverse=True)
    sizes = [len(np.unique(items[side.rows])) for side in sides]
    if min(sizes) < intervals.MIN_ITEMS:
        return Difference(value, None, None, len(rows), len(distinct), intervals.FEW_ITEMS)

    lengths = [len(side.rows) for side in sides]
    weights = np.concatenate([side.sign * side.weights for side in sides])
    residuals = values[rows] - np.repeat(means, lengths)
    unbiased = np.repeat([np.sqrt(size / (size - 1)) for size in sizes], lengths)
    by_item = np.bincount(numbers, weights * residuals * unbiased) ** 2
    in_first = np.isin(distinct, items[sides[0].rows])
    parts = [(by_item[in_first].sum(), sizes[0] - 1), (by_item[~in_first].sum(), sizes[-1] - 1)]
    variance = by_item.sum()
    if ratings is not None:
        between, shared = _between_raters(ratings, rows, weights, residuals)
        if between[0] > shared:
            variance += (between[0] - shared) * min(sizes) / (min(sizes) - 1)
            parts.append(between)
    if variance < 1e-24 * max(value**2, 1e-100):
        return Difference(value, None, None, len(rows), len(distinct), intervals.LITTLE_VARIATION)
    freedom = max(1 / sum((part / variance) ** 2 / degrees for part, degrees in parts), 1)
    return intervals.t_difference(value, float(variance**0.5), freedom, len(rows), len(distinct))


def _between_raters(
    ratings: Ratings, rows: Integers, weights: Floats, residuals: Floats
) -> tuple[_Part, float]:
    """The variance of a jackknife over raters, and how much of it the items' variance holds too.

    `weights` and `residuals` go by `rows`. A residual is a filler's mean less its condition's.
    """
    places = np.full(len(ratings.items), -1)
    places[rows] = np.arange(len(rows))
    used = places[ratings.fillers] >= 0
    fillers, raters = ratings.fillers[used], ratings.raters[used]
    count = len(np.unique(raters))
    if count < 2:
        return (0, 0), 0
    others = ratings.counts()[fillers] - 1
    # How far the estimate moves without each rating. A filler's only rating takes the filler along.
    shifts = weights[places[fillers]] * np.where(
        others > 0,
        (ratings.values[used] - ratings.means()[fillers]) / np.maximum(others, 1),
        residuals[places[fillers]] * count / (count - 1),
    )
    _, cells = np.unique(ratings.items[fillers] * ratings.rater_count + raters, return_inverse=True)
    between, shared = (
        float((np.bincount(units, shifts) ** 2).sum() * (count - 1) / count)
        for units in (raters, cells)
    )
    return (between, count - 1), shared
