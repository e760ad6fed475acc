"""Spearman's rank correlation, with average ranks for ties."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.intp]

# Two fillers can only give -1 or 1.
MIN_FILLERS = 3


def spearman(a: ArrayLike, b: ArrayLike) -> float | None:
    """None if either side has fewer than two distinct values."""
    columns = np.column_stack([a, b]).astype(float)
    value = spearman_by_group(np.zeros(len(columns), dtype=np.intp), 1, columns)[0, 0]
    return None if np.isnan(value) else float(value)


def spearman_by_group(groups: Integers, group_count: int, columns: Floats) -> Floats:
    """The first column against each of the others, with a row a group; NaN where undefined."""
    sizes = np.bincount(groups, minlength=group_count)
    ranks = pd.DataFrame(columns).groupby(groups).rank().to_numpy()
    first, *others = (ranks - (sizes[groups, None] + 1) / 2).T

    def total(values: Floats) -> Floats:
        return np.bincount(groups, values, group_count).astype(float)

    with np.errstate(invalid="ignore"):
        found = [total(first * one) / np.sqrt(total(first**2) * total(one**2)) for one in others]
    return np.clip(np.column_stack(found), -1, 1)
