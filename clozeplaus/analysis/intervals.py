"""A figure with its 95% interval, the ways to find one, and the test of a difference.

An item's fillers share a context and raters, so every method takes whole items as its units.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self, TypeVar

import numpy as np
from scipy import special

from clozeplaus.analysis.correlation import Floats, Integers, Weights, spearman_in_samples

MIN_ITEMS = 5
SIGNIFICANCE = 0.05
SEED = 0

FEW_ITEMS = f"needs {MIN_ITEMS} items"
NOTHING_TO_COMPARE = "no filler is both rated and scored"
LITTLE_VARIATION = "too little variation for an interval"

_JACKKNIFE_CELLS = 400_000
_FEWEST_BLOCKS, _MOST_BLOCKS = 20, 200

_Key = TypeVar("_Key")


@dataclass(frozen=True)
class Estimate:
    """A figure from `n` fillers of `items` items. `reason` says why it or its interval is None."""

    value: float | None
    low: float | None
    high: float | None
    n: int
    items: int
    reason: str = ""

    @classmethod
    def undefined(cls, reason: str) -> Self:
        return cls(None, None, None, 0, 0, reason)

    @property
    def margin(self) -> float:
        """Half the interval's width; 0 without one."""
        return 0 if self.low is None or self.high is None else (self.high - self.low) / 2

    @property
    def is_clear(self) -> bool:
        """Whether the 95% interval leaves out zero."""
        return self.low is not None and self.high is not None and (self.low > 0 or self.high < 0)


@dataclass(frozen=True)
class Difference(Estimate):
    """`p` is two-sided. `p_holm` is corrected for the differences that are reported with it."""

    p: float | None = None
    p_holm: float | None = None

    @property
    def is_significant(self) -> bool:
        return self.is_clear and self.p_holm is not None and self.p_holm < SIGNIFICANCE


def t_quantile(freedom: float) -> float:
    """How many standard errors a 95% interval reaches to each side."""
    return float(special.stdtrit(freedom, 1 - SIGNIFICANCE / 2))


def p_value(value: float, error: float, freedom: float) -> float:
    """Of Student's t-test that `value`, with this standard error, is 0."""
    if abs(value) < 1e-12:
        return 1.0
    return float(2 * special.stdtr(freedom, -abs(value) / error)) if error else 0.0


def t_difference(value: float, error: float, freedom: float, n: int, items: int) -> Difference:
    reach = t_quantile(freedom) * error
    p = p_value(value, error, freedom)
    return Difference(value, value - reach, value + reach, n, items, p=p)


def with_holm(family: Mapping[_Key, Difference]) -> dict[_Key, Difference]:
    """Holm's (1979) step-down correction, over the differences that have a p-value."""
    tested = {key: one.p for key, one in family.items() if one.p is not None}
    order = sorted(tested, key=tested.__getitem__)
    scaled = [tested[key] * (len(order) - place) for place, key in enumerate(order)]
    corrected = dict(zip(order, np.minimum(np.maximum.accumulate(scaled), 1).tolist(), strict=True))
    return {key: replace(one, p_holm=corrected.get(key)) for key, one in family.items()}


def resample_count(fillers: int) -> int:
    """Fewer for a large study, whose intervals are so narrow that more would not show."""
    return int(np.clip(5_000_000 // fillers, 200, 1_000))


def bootstrap_draws(target: Floats, columns: Sequence[Floats], items: Integers) -> Floats:
    """Each column's Spearman with `target` (rows) in the same resamples; NaN if undefined."""
    distinct, items = np.unique(items, return_inverse=True)
    random, count = np.random.default_rng(SEED), len(distinct)
    times = np.empty((resample_count(len(target)), count), dtype=np.int32)
    for row in times:
        row[:] = np.bincount(random.integers(count, size=count), minlength=count)
    return spearman_in_samples(target, columns, items, times)[:, :, 0]


def bootstrap_interval(draws: Floats, items: int) -> tuple[float, float] | None:
    """The expanded percentile interval; None for few items, or if a tenth of draws are undefined.

    Plain percentiles are too narrow for few items, so they are widened as Student's t would be.
    """
    if items < MIN_ITEMS or np.isnan(draws).mean() > 0.1:
        return None
    tail = special.ndtr(-np.sqrt(items / (items - 1)) * t_quantile(items - 1))
    low, high = np.nanquantile(draws, [tail, 1 - tail])
    return float(low), float(high)


def bootstrap_error(draws: Floats, items: int) -> float:
    return float(np.nanstd(draws, ddof=1) * np.sqrt(items / (items - 1)))


def jackknife_rounds(items: Integers) -> tuple[Integers, Weights]:
    """Each row's block, and which blocks are present in each round: all, then all but one.

    A small study has one item in each block. For correlations that are taken rater by rater, this
    needs far fewer rounds than a bootstrap, and never repeats a filler among a rater's few.
    """
    distinct, numbers = np.unique(items, return_inverse=True)
    affordable = np.clip(_JACKKNIFE_CELLS // max(len(items), 1), _FEWEST_BLOCKS, _MOST_BLOCKS)
    count = min(len(distinct), int(affordable))
    blocks = np.random.default_rng(SEED).permutation(len(distinct))[numbers] % max(count, 1)
    return blocks, 1 - np.eye(count + 1, count, -1, dtype=np.int32)


def jackknife_error(values: Floats) -> float:
    """From a figure's values in the rounds that each left out one block."""
    return float(np.sqrt((len(values) - 1) * values.var()))


def share(hits: Floats, trials: Floats, fillers: int) -> Estimate:
    """The share of hits among trials, from their numbers in each item. Hits may be fractions.

    Trials of one item are not independent, so the interval is Wilson's for the number of
    independent trials that would vary as much as these items do (Korn and Graubard, 1998).
    """
    items, total = len(trials), float(trials.sum())
    if not items:
        return Estimate.undefined(NOTHING_TO_COMPARE)
    value = float(hits.sum() / total)
    if items < MIN_ITEMS:
        return Estimate(value, None, None, fillers, items, FEW_ITEMS)
    variance = ((hits - value * trials) ** 2).sum() / total**2 * items / (items - 1)
    independent = value * (1 - value) / variance if variance > 1e-15 else items
    return Estimate(value, *wilson(value, independent, t_quantile(items - 1)), fillers, items)


def wilson(share: float, trials: float, quantile: float) -> tuple[float, float]:
    pull = quantile**2 / trials
    middle = (share + pull / 2) / (1 + pull)
    reach = np.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    return float(np.clip(middle - reach, 0, share)), float(np.clip(middle + reach, share, 1))
