"""A seeded bootstrap that draws whole items.

An item's fillers share a context and raters, so drawing fillers would give too narrow intervals.
"""

from collections.abc import Sequence

import numpy as np
from scipy import special

from clozeplaus.analysis.correlation import Floats, Integers, spearman_in_samples
from clozeplaus.analysis.estimate import MIN_ITEMS, t_quantile

SEED = 0


def resample_count(fillers: int) -> int:
    """Fewer for a large study, whose intervals are so narrow that more would not show."""
    return int(np.clip(5_000_000 // fillers, 200, 1_000))


def resampled(target: Floats, columns: Sequence[Floats], items: Integers) -> Floats:
    """Each column's Spearman with `target` (rows) in the same resamples; NaN if undefined."""
    distinct, items = np.unique(items, return_inverse=True)
    random, count = np.random.default_rng(SEED), len(distinct)
    times = np.empty((resample_count(len(target)), count), dtype=np.int32)
    for row in times:
        row[:] = np.bincount(random.integers(count, size=count), minlength=count)
    return spearman_in_samples(target, columns, items, times)[:, :, 0]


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
