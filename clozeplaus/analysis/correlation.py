"""Spearman's rank correlation, with average ranks for ties."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.intp]
Mask = NDArray[np.bool_]

# Two fillers can only give -1 or 1.
MIN_FILLERS = 3


def spearman(a: ArrayLike, b: ArrayLike) -> float | None:
    """None if either side has fewer than two distinct values."""
    first, second = np.asarray(a, dtype=float), np.asarray(b, dtype=float)
    (value,) = spearman_by_group(np.zeros(len(first), dtype=np.intp), 1, first, second)
    return None if np.isnan(value) else float(value)


def spearman_by_group(groups: Integers, group_count: int, a: Floats, b: Floats) -> Floats:
    """A correlation for each of the groups, which are numbered from 0; NaN where undefined."""

    def total(values: Floats) -> Floats:
        return np.bincount(groups, values, group_count).astype(float)

    first, second = (_centred_ranks(groups, group_count, values) for values in (a, b))
    with np.errstate(invalid="ignore"):
        return np.clip(total(first * second) / np.sqrt(total(first**2) * total(second**2)), -1, 1)


def tie_levels(groups: Integers, values: Floats) -> tuple[Integers, Integers]:
    """Number the distinct values of each group, rising, one group after another.

    Returns each value's level, and each level's group.
    """
    distinct, codes = np.unique(values, return_inverse=True)
    keys, levels = np.unique(groups * len(distinct) + codes, return_inverse=True)
    return levels, keys // max(len(distinct), 1)


def _centred_ranks(groups: Integers, group_count: int, values: Floats) -> Floats:
    levels, level_groups = tie_levels(groups, values)
    tied, sizes = np.bincount(levels), np.bincount(groups, minlength=group_count)
    middles = np.cumsum(sizes) - sizes / 2
    ranks: Floats = np.cumsum(tied) - tied / 2 - middles[level_groups]
    return np.where(np.isnan(values), np.nan, ranks[levels])
