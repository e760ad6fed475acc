"""Ratings as arrays, and what they say of each filler."""

from dataclasses import dataclass

import numpy as np

from clozeplaus.analysis.correlation import Floats, Integers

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
