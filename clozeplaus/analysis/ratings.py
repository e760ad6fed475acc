"""Ratings as arrays, what they say of each filler, and how well their raters agree."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from clozeplaus.analysis import intervals
from clozeplaus.analysis.correlation import Floats, Integers
from clozeplaus.analysis.intervals import MIN_ITEMS, Estimate

# Means of z-scores that are equal but for the order of summing must tie.
_MEAN_DECIMALS = 10


@dataclass(frozen=True)
class Ratings:
    """`raters`, `fillers` and `values` have an entry a rating; `items` has one a filler.

    Raters and fillers are numbered from 0.
    """

    raters: Integers
    fillers: Integers
    values: Floats
    items: Integers

    @property
    def rater_count(self) -> int:
        return int(self.raters.max(initial=-1)) + 1

    def counts(self) -> Integers:
        return np.bincount(self.fillers, minlength=len(self.items))

    def means(self) -> Floats:
        """NaN for a filler with no rating."""
        return mean_of(self._sums(self.values), self.counts())

    def deviations(self) -> Floats:
        """Each filler's sample standard deviation; NaN with fewer than two ratings."""
        squares = self._sums((self.values - self.means()[self.fillers]) ** 2)
        return np.sqrt(mean_of(squares, self.counts() - 1))

    def tallies(self, points: range) -> Integers:
        """How often each filler (rows) got each of the scale's points (columns)."""
        cells = self.fillers * len(points) + self.values.astype(int) - points.start
        return np.bincount(cells, minlength=len(self.items) * len(points)).reshape(-1, len(points))

    def _sums(self, values: Floats) -> Floats:
        return np.bincount(self.fillers, values, len(self.items)).astype(float)


def mean_of(sums: Floats, counts: Floats | Integers) -> Floats:
    """NaN where the count is not positive."""
    means: Floats = sums / np.where(counts > 0, counts, np.nan)
    return means.round(_MEAN_DECIMALS)


def z_scores(raters: Integers, values: Floats) -> Floats:
    """Each rating less its rater's mean, over their sample standard deviation.

    A rater whose ratings are all equal gets 0 throughout.
    """
    counts = np.maximum(np.bincount(raters), 1)
    centred = values - (np.bincount(raters, values) / counts)[raters]
    deviations = np.sqrt(np.bincount(raters, centred**2) / np.maximum(counts - 1, 1))
    scores: Floats = centred / np.where(deviations > 0, deviations, 1)[raters]
    return scores


def ordinal_alpha(tallies: Integers, items: Integers) -> Estimate:
    """Krippendorff's: 1 less the ratio of disagreement on a filler to that of any two ratings.

    It uses the fillers with two ratings or more. The interval is a jackknife over their items.
    """
    shared = tallies.sum(axis=1) >= 2
    paired = tallies[shared].astype(float)
    distinct, numbers = np.unique(items[shared], return_inverse=True)
    size = len(paired), len(distinct)
    if not len(paired):
        return Estimate(None, None, None, *size, "no filler has been rated by two people")
    if np.count_nonzero(paired.sum(axis=0)) == 1:
        return Estimate(None, None, None, *size, "all ratings of the shared fillers are equal")
    weighted = paired / (paired.sum(axis=1, keepdims=True) - 1)
    by_item = sparse.csr_array((np.ones(len(numbers)), (numbers, np.arange(len(numbers)))))
    pairs = np.stack([by_item @ (weighted * column[:, None]) for column in paired.T], axis=1)
    totals = by_item @ paired
    value = float(_alpha(pairs.sum(axis=0), totals.sum(axis=0)))
    if len(distinct) < MIN_ITEMS:
        return Estimate(value, None, None, *size, intervals.FEW_ITEMS)
    rounds = _alpha(pairs.sum(axis=0) - pairs, totals.sum(axis=0) - totals)
    if not (np.abs(rounds) < 1).all():
        return Estimate(value, None, None, *size, intervals.LITTLE_VARIATION)
    # On Fisher's scale the errors are nearer to normal, and the interval stays below 1.
    reach = intervals.t_quantile(len(rounds) - 1) * intervals.jackknife_error(np.arctanh(rounds))
    low, high = np.tanh(np.arctanh(value) + np.array([-reach, reach])).tolist()
    return Estimate(value, low, high, *size)


def _alpha(pairs: Floats, totals: Floats) -> Floats:
    """From coincidence matrices and each point's total, which are the arrays' last axes."""
    # The ordinal distance of two points is the square of the gap between their average ranks.
    ranks = np.cumsum(totals, axis=-1) - totals / 2
    distances = (ranks[..., :, None] - ranks[..., None, :]) ** 2
    expected = np.einsum("...i,...ij,...j", totals, distances, totals) / (totals.sum(axis=-1) - 1)
    with np.errstate(invalid="ignore"):
        found: Floats = 1 - (pairs * distances).sum(axis=(-2, -1)) / expected
    return found
