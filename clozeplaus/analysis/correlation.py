"""Spearman's rank correlation, with average ranks for ties, and the rounding that makes ties."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.intp]
Mask = NDArray[np.bool_]
# How many times each row (across) is present in each sample (down).
Weights = NDArray[np.int32]

# Two fillers can only give -1 or 1.
MIN_FILLERS = 3
# Values are rounded before they are ranked, so that differences too small to show are ties.
SCORE_DECIMALS, RAW_DIGITS = 4, 6

# Samples are ranked this many cells at a time, which stay in the processor's cache.
_CELLS_AT_ONCE = 30_000


def spearman(a: ArrayLike, b: ArrayLike) -> float | None:
    """None if either side has fewer than two distinct values."""
    first, second = np.asarray(a, dtype=float), np.asarray(b, dtype=float)
    if np.isnan(first + second).any():
        return None
    (value,) = spearman_by_group(np.zeros(len(first), dtype=np.intp), 1, first, second)
    return None if np.isnan(value) else float(value)


def spearman_by_group(
    groups: Integers, group_count: int, a: Floats, b: Floats, counts: Integers | None = None
) -> Floats:
    """A correlation for each of the groups, which are numbered from 0; NaN where undefined.

    A row stands for one pair of values, or for as many as `counts` says.
    """
    times = (np.ones(len(a)) if counts is None else counts).astype(np.int32)[None]
    return spearman_in_samples(a, [b], np.arange(len(a)), times, groups, group_count)[0, 0, :]


def spearman_in_samples(
    target: Floats,
    columns: Sequence[Floats],
    units: Integers,
    times: Weights,
    groups: Integers | None = None,
    group_count: int = 1,
) -> Floats:
    """Each column's correlation with `target`, by column, sample and group; NaN where undefined.

    Row i belongs to `units[i]`, and unit u is present `times[s, u]` times in sample s. Values are
    sorted once, after which any sample is ranked in linear time.
    """
    found = np.full((len(columns), len(times), group_count), np.nan)
    if not len(target):
        return found
    groups = np.zeros(len(target), dtype=np.intp) if groups is None else groups
    rows = np.argsort(groups, kind="stable")
    groups, units = groups[rows], units[rows]
    present, starts, lengths = np.unique(groups, return_index=True, return_counts=True)
    first, *rankers = (_Ranker(values[rows], groups, units) for values in (target, *columns))
    step = max(_CELLS_AT_ONCE // len(target), 1)
    for start in range(0, len(times), step):
        some = times[start : start + step]
        weights = some.take(units, axis=1)
        # Each group's mean rank, doubled as the ranks are.
        sizes = np.add.reduceat(weights, starts, axis=1)
        middles = (2 * sizes.cumsum(axis=1) - sizes).repeat(lengths, axis=1)
        middles, weights = middles.astype(float), weights.astype(float)
        target_ranks = first.doubled_ranks(some) - middles
        weighted = target_ranks * weights
        target_spread = np.add.reduceat(weighted * target_ranks, starts, axis=1)
        for column, ranker in enumerate(rankers):
            ranks = ranker.doubled_ranks(some) - middles
            product = np.add.reduceat(weighted * ranks, starts, axis=1)
            ranks *= ranks
            ranks *= weights
            with np.errstate(invalid="ignore"):
                value = product / np.sqrt(target_spread * np.add.reduceat(ranks, starts, axis=1))
            found[column, start : start + step][:, present] = value
    return found.clip(-1, 1, out=found)


def round_raw(values: Floats) -> Floats:
    """Values on any scale, which keep RAW_DIGITS significant digits and SCORE_DECIMALS decimals.

    Decimals alone would tie probabilities such as 1e-9 and 1e-12. Digits alone would tie values
    that share a large offset.
    """
    large = 10.0 ** (RAW_DIGITS - SCORE_DECIMALS - 1)
    return np.array(
        [
            round(value, SCORE_DECIMALS)
            if abs(value) >= large
            else float(f"{value:.{RAW_DIGITS}g}")
            for value in values.tolist()
        ]
    )


class _Ranker:
    """Ranks run on from one group to the next."""

    def __init__(self, values: Floats, groups: Integers, units: Integers) -> None:
        distinct, codes = np.unique(values, return_inverse=True)
        keys = groups * len(distinct) + codes
        order = np.argsort(keys)
        is_new = np.diff(keys[order], prepend=-1) != 0
        self._units = units[order]
        self._level_ends = np.flatnonzero(np.append(is_new[1:], True))
        self._levels = np.empty(len(values), dtype=np.intp)
        self._levels[order] = is_new.cumsum() - 1

    def doubled_ranks(self, times: Weights) -> Weights:
        """Twice each row's average rank, less 1. Whole numbers are much quicker to sum up."""
        running = times.take(self._units, axis=1).cumsum(axis=1, dtype=np.int32)
        up_to = running.take(self._level_ends, axis=1)
        doubled = up_to.copy()
        doubled[:, 1:] += up_to[:, :-1]
        return doubled.take(self._levels, axis=1)
