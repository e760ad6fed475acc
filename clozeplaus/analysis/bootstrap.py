"""A seeded bootstrap of Spearman's correlation that draws whole items.

An item's fillers share a context and raters, so drawing fillers would give too narrow intervals.
"""

from collections.abc import Sequence

import numpy as np
from scipy import sparse, special

from clozeplaus.analysis.correlation import Floats, Integers

SEED = 0
MIN_ITEMS = 5

_CELLS_AT_ONCE = 400_000


def resample_count(fillers: int) -> int:
    """Fewer for a large study, whose intervals are so narrow that more would not show."""
    return int(np.clip(5_000_000 // fillers, 200, 1_000))


def resampled(target: Floats, columns: Sequence[Floats], items: Integers) -> Floats:
    """Each column's correlation with `target` (rows) in the same resamples; NaN if undefined."""
    _, items = np.unique(items, return_inverse=True)
    item_count, wanted = int(items.max()) + 1, resample_count(len(target))
    target_ranker, *rankers = (_Ranker(values, items) for values in (target, *columns))
    random = np.random.default_rng(SEED)
    step = max(_CELLS_AT_ONCE // len(target), 8)
    found = np.empty((len(columns), wanted))
    for start in range(0, wanted, step):
        drawn = random.integers(item_count, size=(min(step, wanted - start), item_count))
        counts = np.column_stack([np.bincount(one, minlength=item_count) for one in drawn])
        times = counts.astype(float)
        target_ranks, target_spread = target_ranker.ranks(times)
        weighted = target_ranks * times[items]
        for row, ranker in enumerate(rankers):
            ranks, spread = ranker.ranks(times)
            with np.errstate(invalid="ignore"):
                product = np.einsum("ij,ij->j", weighted, ranks)
                found[row, start : start + step] = product / np.sqrt(target_spread * spread)
    return np.clip(found, -1, 1)


def interval(draws: Floats, items: int) -> tuple[float, float] | None:
    """The 95% interval; None for too few items, or if a tenth of the draws are undefined.

    Plain percentiles are too narrow for few items, so they are widened as Student's t would be.
    """
    if items < MIN_ITEMS or np.isnan(draws).mean() > 0.1:
        return None
    tail = special.ndtr(np.sqrt(items / (items - 1)) * special.stdtrit(items - 1, 0.025))
    low, high = np.nanquantile(draws, [tail, 1 - tail])
    return float(low), float(high)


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
