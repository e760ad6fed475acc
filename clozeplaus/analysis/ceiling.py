"""The noise ceiling: the correlation with the mean ratings that a perfect model would reach.

A mean of k ratings is taken to be a true value plus an error whose variance is `noise / k` times
that of the true values. How well two halves of the raters agree gives `noise`. With halves of equal
size this is the Spearman-Brown formula.
"""

import math
from dataclasses import dataclass

import numpy as np

from clozeplaus.analysis.bootstrap import SEED
from clozeplaus.analysis.correlation import spearman
from clozeplaus.analysis.estimate import MIN_ITEMS
from clozeplaus.analysis.ratings import Ratings, mean_of

_CELLS = 400_000
_FEWEST_SPLITS, _MOST_SPLITS = 6, 100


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


def measure(ratings: Ratings) -> Ceiling:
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
