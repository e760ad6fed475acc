"""How well each of several sets of scores agrees with a target, and which does best."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from clozeplaus.analysis import bootstrap
from clozeplaus.analysis.correlation import MIN_FILLERS, Floats, Integers, spearman

# A model that scored less of the fillers than this share of the fullest is not in the running.
CONTENDING_SHARE = 0.8

_Mask = NDArray[np.bool_]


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
class Agreement:
    """`estimates` has the `contenders` first, the best of them on top.

    `differences[a, b]` is a's correlation less b's on the fillers that both scored, where a
    stands above b and both have a figure.
    """

    estimates: dict[str, Estimate]
    contenders: tuple[str, ...]
    differences: dict[tuple[str, str], Estimate]


def compare(target: Floats, scores: Mapping[str, Floats], items: Integers) -> Agreement:
    """Each array has a value for each filler, or NaN. `items` says which item a filler is of."""
    known = {name: ~np.isnan(values) & ~np.isnan(target) for name, values in scores.items()}
    samples: dict[bytes, _Sample] = {}

    def sample(mask: _Mask) -> _Sample:
        if (key := mask.tobytes()) not in samples:
            whole = {name: one[mask] for name, one in scores.items() if known[name][mask].all()}
            samples[key] = _Sample(target[mask], whole, items[mask])
        return samples[key]

    found = {name: sample(mask).estimate(name) for name, mask in known.items()}
    defined = [name for name, one in found.items() if one.value is not None]
    enough = CONTENDING_SHARE * max((found[name].n for name in defined), default=0)
    defined.sort(key=lambda name: (found[name].n < enough, -round(found[name].value or 0, 12)))
    return Agreement(
        estimates={name: found[name] for name in (*defined, *found)},
        contenders=tuple(name for name in defined if found[name].n >= enough),
        differences={
            (a, b): sample(known[a] & known[b]).difference(a, b)
            for a, b in combinations(defined, 2)
        },
    )


class _Sample:
    """Fillers with a target and all these scores, resampled once so that differences are paired."""

    def __init__(self, target: Floats, scores: dict[str, Floats], items: Integers) -> None:
        self._size, self._items = len(target), len(np.unique(items))
        self._reason = ""
        if self._size < MIN_FILLERS:
            self._reason = f"needs {MIN_FILLERS} fillers that are both rated and scored"
        elif np.ptp(target) == 0:
            self._reason = "every filler has the same mean rating"
        self._values = {name: spearman(target, one) for name, one in scores.items()}
        self._draws: dict[str, Floats] = {}
        if not self._reason and self._items >= bootstrap.MIN_ITEMS:
            draws = bootstrap.resampled(target, list(scores.values()), items)
            self._draws = dict(zip(scores, draws, strict=True))

    def estimate(self, name: str) -> Estimate:
        return self._estimate(self._values[name], self._draws.get(name))

    def difference(self, a: str, b: str) -> Estimate:
        first, second = self._values[a], self._values[b]
        value = None if first is None or second is None else first - second
        return self._estimate(value, self._draws[a] - self._draws[b] if self._draws else None)

    def _estimate(self, value: float | None, draws: Floats | None) -> Estimate:
        if self._reason or value is None:
            reason = self._reason or "it gives every filler the same score"
            return Estimate(None, None, None, self._size, self._items, reason)
        if draws is None:
            reason = f"needs {bootstrap.MIN_ITEMS} items"
        elif bounds := bootstrap.interval(draws, self._items):
            return Estimate(value, *bounds, self._size, self._items)
        else:
            reason = "too little variation for an interval"
        return Estimate(value, None, None, self._size, self._items, reason)
