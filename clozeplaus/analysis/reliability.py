"""How well the raters agree with each other: Krippendorff's alpha and the noise ceiling."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from clozeplaus.analysis import intervals
from clozeplaus.analysis.correlation import Floats, Integers, spearman
from clozeplaus.analysis.intervals import MIN_ITEMS, SEED, Estimate
from clozeplaus.analysis.ratings import Ratings, mean_of

_CELLS = 400_000
_FEWEST_SPLITS, _MOST_SPLITS = 6, 100


def tally(fillers: Integers, filler_count: int, ratings: Integers, points: range) -> Integers:
    """How often each filler (rows) got each of the scale's points (columns)."""
    cells = fillers * len(points) + ratings - points.start
    return np.bincount(cells, minlength=filler_count * len(points)).reshape(-1, len(points))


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


@dataclass(frozen=True)
class Ceiling:
    """`split_half` is the halves' mean Spearman on `n` fillers; `reason` says why `noise` is None.

    `raters` is the harmonic mean of the rated fillers' numbers of ratings.
    """

    split_half: float | None
    noise: float | None
    raters: float
    n: int
    reason: str = ""

    @property
    def value(self) -> float | None:
        return self.with_raters(self.raters)

    @property
    def reliability(self) -> float | None:
        """How well these mean ratings would correlate with those of as many other raters."""
        return None if self.value is None else self.value**2

    def with_raters(self, raters: float) -> float | None:
        """The ceiling if each filler had this many ratings."""
        return None if self.noise is None else 1 / math.sqrt(1 + self.noise / raters)

    def raters_for(self, ceiling: float) -> int | None:
        """The fewest ratings of each filler that give this ceiling."""
        if self.noise is None:
            return None
        return max(math.ceil(self.noise * ceiling**2 / (1 - ceiling**2) - 1e-9), 1)


def noise_ceiling(ratings: Ratings) -> Ceiling:
    """The correlation with the mean ratings that a perfect model would reach.

    A mean of k ratings is taken to be a true value plus an error whose variance is `noise / k`
    times that of the true values. How well two halves of the raters agree gives `noise`. With
    halves of equal size this is the Spearman-Brown formula.
    """
    counts = ratings.counts()
    shared = counts >= 2
    size = int(shared.sum())
    raters = round(float(1 / np.mean(1 / counts[counts > 0])), 9) if counts.any() else 0.0
    if len(np.unique(ratings.items[shared])) < MIN_ITEMS:
        return Ceiling(None, None, raters, size, f"it needs {MIN_ITEMS} items rated by two people")
    random = np.random.default_rng(SEED)
    splits = np.clip(_CELLS // len(ratings.values), _FEWEST_SPLITS, _MOST_SPLITS)
    found = [_halves(ratings, random) for _ in range(splits)]
    defined = [one for one in found if one is not None]
    if not defined:
        return Ceiling(None, None, raters, size, "the ratings are too alike")
    halves = float(np.mean(defined))
    if halves <= 0:
        return Ceiling(halves, None, raters, size, "two halves of the raters do not agree at all")
    # Solve (1 + noise * a) * (1 + noise * b) = 1 / halves², where a and b are the mean
    # reciprocals of the halves' sizes.
    a, b = (float(np.mean(1 / ((counts[shared] + odd) // 2))) for odd in (0, 1))
    noise = (math.sqrt((a - b) ** 2 + 4 * a * b / halves**2) - a - b) / (2 * a * b)
    return Ceiling(halves, max(noise, 0), raters, size)


def _halves(ratings: Ratings, random: np.random.Generator) -> float | None:
    """Put the raters in a random order, and split each filler's ratings by that order.

    One order for all fillers keeps a rater on one side. Otherwise a rater's leniency, which moves
    all means alike, would count as noise.
    """
    place = random.permutation(ratings.rater_count)[ratings.raters]
    order = np.argsort(ratings.fillers * ratings.rater_count + place)
    counts = ratings.counts()
    ends, first = np.cumsum(counts), counts // 2
    sums = np.concatenate([[0], np.cumsum(ratings.values[order])])
    start, middle, end = (
        sums[at[first > 0]] for at in (ends - counts, ends - counts + first, ends)
    )
    sizes = first[first > 0], (counts - first)[first > 0]
    return spearman(mean_of(middle - start, sizes[0]), mean_of(end - middle, sizes[1]))
