"""Krippendorff's alpha for ordinal ratings, where not everybody rated everything."""

import numpy as np
from scipy import sparse

from clozeplaus.analysis import estimate, jackknife
from clozeplaus.analysis.correlation import Floats, Integers
from clozeplaus.analysis.estimate import Estimate


def tally(fillers: Integers, filler_count: int, ratings: Integers, points: range) -> Integers:
    """How often each filler (rows) got each of the scale's points (columns)."""
    cells = fillers * len(points) + ratings - points.start
    return np.bincount(cells, minlength=filler_count * len(points)).reshape(-1, len(points))


def ordinal_alpha(tallies: Integers, items: Integers) -> Estimate:
    """1 less the ratio of the disagreement on a filler to that between any two ratings.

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
    if len(distinct) < estimate.MIN_ITEMS:
        return Estimate(value, None, None, *size, estimate.FEW_ITEMS)
    rounds = _alpha(pairs.sum(axis=0) - pairs, totals.sum(axis=0) - totals)
    if not (np.abs(rounds) < 1).all():
        return Estimate(value, None, None, *size, estimate.LITTLE_VARIATION)
    # On Fisher's scale the errors are nearer to normal, and the interval stays below 1.
    reach = estimate.t_quantile(len(rounds) - 1) * jackknife.standard_error(np.arctanh(rounds))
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
