"""Spearman's rank correlation with ties, alone or for many resamples at once."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]


def spearman(a: ArrayLike, b: ArrayLike) -> float | None:
    """Pearson's correlation of average ranks; None if either side has only one distinct value."""
    first, second = np.asarray(a, dtype=float), np.asarray(b, dtype=float)
    if len(first) < 2:
        return None
    once = np.ones((len(first), 1))
    value = correlate(Ranker(first).ranks(once), Ranker(second).ranks(once), once)[0]
    return None if np.isnan(value) else float(value)


class Ranker:
    """Sorts values once, and then ranks any resample of them in linear time."""

    def __init__(self, values: Floats) -> None:
        self._order = np.argsort(values, kind="stable")
        _, self._starts, level = np.unique(
            values[self._order], return_index=True, return_inverse=True
        )
        self._level = np.empty_like(level)
        self._level[self._order] = level

    def ranks(self, counts: Floats) -> Floats:
        """Average ranks less their mean. Value i is drawn `counts[i, j]` times in resample j."""
        tied = np.add.reduceat(counts[self._order], self._starts)
        up_to = np.cumsum(tied, axis=0)
        ranks: Floats = (up_to - (tied + up_to[-1]) / 2)[self._level]
        return ranks


def correlate(first: Floats, second: Floats, counts: Floats) -> Floats:
    """The correlation of two results of `Ranker.ranks` in each resample; NaN where undefined."""

    def total(a: Floats, b: Floats) -> Floats:
        return np.asarray(np.einsum("ij,ij,ij->j", counts, a, b))

    with np.errstate(invalid="ignore"):
        spread = np.sqrt(total(first, first) * total(second, second))
        return np.clip(total(first, second) / spread, -1, 1)
