"""From any ordered quantity to a 1-5 score whose verdict bands hold chosen shares."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from clozeplaus.items import IMPLAUSIBLE_UP_TO, PLAUSIBLE_FROM

Floats = NDArray[np.float64]
_LEAST_BAND = 1e-6


@dataclass(frozen=True)
class Scale:
    """A sample's quantiles: the share `levels[i]` of it lies below `points[i]`."""

    points: list[float]
    levels: list[float]

    @classmethod
    def of(cls, values: Floats, exact_at: Floats) -> "Scale":
        """Keep every fiftieth of `values`, finer tails, and the levels `exact_at`."""
        wanted = np.unique([*np.linspace(0, 1, 51), 0.005, 0.995, *exact_at])
        points, groups = np.unique(np.quantile(values, wanted), return_inverse=True)
        levels = np.bincount(groups, wanted) / np.bincount(groups)
        return cls(points.tolist(), levels.tolist())

    def level(self, values: Floats) -> Floats:
        return np.interp(values, self.points, self.levels)

    def score(self, values: Floats, cuts: list[float]) -> Floats:
        """Rising with `values`; the two levels `cuts` land on the borders of the verdicts."""
        low = float(np.clip(cuts[0], _LEAST_BAND, 1 - 2 * _LEAST_BAND))
        high = float(np.clip(cuts[1], low + _LEAST_BAND, 1 - _LEAST_BAND))
        bands = [1, IMPLAUSIBLE_UP_TO, PLAUSIBLE_FROM, 5]
        return np.interp(self.level(values), [0, low, high, 1], bands)


def share_cuts(counts: Floats) -> Floats:
    """The two levels at which each verdict gets the share that it has in `counts`."""
    cuts: Floats = np.cumsum(counts)[:2] / counts.sum()
    return cuts
