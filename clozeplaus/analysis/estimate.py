"""A figure with its 95% interval, and the test of a difference."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np
from scipy import special

MIN_ITEMS = 5
SIGNIFICANCE = 0.05

FEW_ITEMS = f"needs {MIN_ITEMS} items"
LITTLE_VARIATION = "too little variation for an interval"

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


def t_quantile(freedom: int) -> float:
    """How many standard errors a 95% interval reaches to each side."""
    return float(special.stdtrit(freedom, 1 - SIGNIFICANCE / 2))


def p_value(value: float, error: float, freedom: int) -> float:
    """Of Student's t-test that `value`, with this standard error, is 0."""
    if abs(value) < 1e-12:
        return 1.0
    return float(2 * special.stdtr(freedom, -abs(value) / error)) if error else 0.0


def t_difference(value: float, error: float, freedom: int, n: int, items: int) -> Difference:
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
