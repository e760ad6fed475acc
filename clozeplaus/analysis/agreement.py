"""How well each of several sets of scores agrees with a target, and which does best."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from clozeplaus.analysis import intervals
from clozeplaus.analysis.correlation import MIN_FILLERS, Floats, Integers, Mask, spearman
from clozeplaus.analysis.intervals import Difference, Estimate

# A model that scored less of the fillers than this share of the fullest is not in the running.
CONTENDING_SHARE = 0.8


@dataclass(frozen=True)
class Agreement:
    """`estimates` has the `contenders` first, the best of them on top.

    `differences[a, b]` is a's correlation less b's on the fillers that both scored, where a
    stands above b and both have a figure.
    """

    estimates: dict[str, Estimate]
    contenders: tuple[str, ...]
    differences: dict[tuple[str, str], Difference]


def compare(
    target: Floats, scores: Mapping[str, Floats], items: Integers, barred: Collection[str] = ()
) -> Agreement:
    """Each array has a value for each filler, or NaN. `items` says which item a filler is of.

    The `barred` are measured, but are no contenders.
    """
    samples = _Samples(target, scores, items)
    found = {name: samples.scored_by(name).estimate(name) for name in scores}
    defined = [name for name, one in found.items() if one.value is not None]
    sizes = {name: found[name].n for name in defined if name not in barred}
    contenders = [name for name in sizes if sizes[name] >= CONTENDING_SHARE * max(sizes.values())]
    defined.sort(key=lambda name: (name not in contenders, -round(found[name].value or 0, 12)))
    pairs = {pair: samples.scored_by(*pair).difference(*pair) for pair in combinations(defined, 2)}
    return Agreement(
        estimates={name: found[name] for name in (*defined, *found)},
        contenders=tuple(name for name in defined if name in contenders),
        differences=intervals.with_holm(pairs),
    )


def correlations(
    target: Floats, scores: Mapping[str, Floats], items: Integers
) -> dict[str, Estimate]:
    """As `compare`'s estimates, in the order given and without the pairs."""
    samples = _Samples(target, scores, items)
    return {name: samples.scored_by(name).estimate(name) for name in scores}


def gain(
    target: Floats, before: Floats, after: Floats, items: Integers
) -> tuple[Estimate, Estimate, Difference]:
    """The correlations before and after, and the second less the first, on the same fillers."""
    both = _Samples(target, {"before": before, "after": after}, items).scored_by("before", "after")
    return both.estimate("before"), both.estimate("after"), both.difference("after", "before")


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
        if not self._reason and self._items >= intervals.MIN_ITEMS:
            draws = intervals.bootstrap_draws(target, list(scores.values()), items)
            self._draws = dict(zip(scores, draws, strict=True))

    def estimate(self, name: str) -> Estimate:
        return self._estimate(self._values[name], self._draws.get(name))

    def difference(self, a: str, b: str) -> Difference:
        first, second = self._values[a], self._values[b]
        value = None if first is None or second is None else first - second
        draws = self._draws[a] - self._draws[b] if self._draws else None
        found = self._estimate(value, draws)
        if value is None or draws is None or found.low is None:
            return Difference(**vars(found))
        # Counting draws beyond 0 cannot give the small p-values that a correction needs.
        error = intervals.bootstrap_error(draws, self._items)
        return Difference(**vars(found), p=intervals.p_value(value, error, self._items - 1))

    def _estimate(self, value: float | None, draws: Floats | None) -> Estimate:
        if self._reason or value is None:
            reason = self._reason or "it gives every filler the same score"
            return Estimate(None, None, None, self._size, self._items, reason)
        if draws is None:
            reason = intervals.FEW_ITEMS
        elif bounds := intervals.bootstrap_interval(draws, self._items):
            return Estimate(value, *bounds, self._size, self._items)
        else:
            reason = intervals.LITTLE_VARIATION
        return Estimate(value, None, None, self._size, self._items, reason)


class _Samples:
    """One sample for each distinct set of fillers, since models may have scored different ones."""

    def __init__(self, target: Floats, scores: Mapping[str, Floats], items: Integers) -> None:
        self._target, self._scores, self._items = target, scores, items
        self._known = {name: ~np.isnan(one) & ~np.isnan(target) for name, one in scores.items()}
        self._made: dict[bytes, _Sample] = {}

    def scored_by(self, *names: str) -> _Sample:
        mask: Mask = np.logical_and.reduce([self._known[name] for name in names])
        if (key := mask.tobytes()) not in self._made:
            whole = {
                name: one[mask]
                for name, one in self._scores.items()
                if self._known[name][mask].all()
            }
            self._made[key] = _Sample(self._target[mask], whole, self._items[mask])
        return self._made[key]
