"""A seeded bootstrap that draws whole items.

An item's fillers share a context and raters, so drawing fillers would give too narrow intervals.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy import sparse, special

from clozeplaus.analysis.correlation import Floats, Integers
from clozeplaus.analysis.estimate import MIN_ITEMS, t_quantile

SEED = 0

_CELLS_AT_ONCE = 400_000


def resample_count(fillers: int) -> int:
    """Fewer for a large study, whose intervals are so narrow that more would not show."""
    return int(np.clip(5_000_000 // fillers, 200, 1_000))


def resamples(item_count: int, fillers: int) -> Iterator[Floats]:
    """How often each item (rows) is drawn in each resample (columns), some columns at a time."""
    random, wanted = np.random.default_rng(SEED), resample_count(fillers)
    step = max(_CELLS_AT_ONCE // fillers, 8)
    for start in range(0, wanted, step):
        size = min(step, wanted - start)
        drawn = random.integers(item_count, size=(size, item_count))
        cells = drawn * size + np.arange(size)[:, None]
        yield np.bincount(cells.ravel(), minlength=cells.size).reshape(-1, size).astype(float)


def resampled(target: Floats, columns: Sequence[Floats], items: Integers) -> Floats:
    """Each column's Spearman with `target` (rows) in the same resamples; NaN if undefined."""
    _, items = np.unique(items, return_inverse=True)
    target_ranker, *rankers = (_Ranker(values, items) for values in (target, *columns))
    found = []
    for times in resamples(int(items.max()) + 1, len(target)):
        target_ranks, target_spread = target_ranker.ranks(times)
        weighted = target_ranks * times[items]
        with np.errstate(invalid="ignore"):
            found.append(
                [
                    np.einsum("ij,ij->j", weighted, ranks) / np.sqrt(target_spread * spread)
                    for ranks, spread in (ranker.ranks(times) for ranker in rankers)
                ]
            )
    return np.clip(np.concatenate(found, axis=1), -1, 1)


def interval(draws: Floats, items: int) -> tuple[float, float] | None:
    """The 95% interval; None for too few items, or if a tenth of the draws are undefined.

    Plain percentiles are too narrow for few items, so they are widened as Student's t would be.
    """
    if items < MIN_ITEMS or np.isnan(draws).mean() > 0.1:
        return None
    tail = special.ndtr(-np.sqrt(items / (items - 1)) * t_quantile(items - 1))
    low, high = np.nanquantile(draws, [tail, 1 - tail])
    return float(low), float(high)


def standard_error(draws: Floats, items: int) -> float:
    return float(np.nanstd(draws, ddof=1) * np.sqrt(items / (items - 1)))


class _Ranker:
    """Sorts values once, and then ranks any resample of them in linear time."""

    def __init__(self, values: Floats, items: Integers) -> None:
        _, self._levels = np.unique(values, return_inverse=True)
        self._per_item = sparse.csr_array((np.ones(len(values)), (self._levels, items)))

    def ranks(self, times: Floats) -> tuple[Floats, Floats]:
        """Average ranks less their mean, and their sum of squares, with a column a resample.

        Item i is drawn `times[i, j]` times in resample j.
        """
        tied = self._per_item @ times
        ranks = np.cumsum(tied, axis=0)
        ranks -= (tied + ranks[-1]) / 2
        return ranks.take(self._levels, axis=0), np.einsum("ij,ij,ij->j", tied, ranks, ranks)
