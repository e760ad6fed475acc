"""How well predicted verdicts match people's."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from clozeplaus.items import IMPLAUSIBLE_UP_TO, PLAUSIBLE_FROM, Verdict

Confusion = NDArray[np.int64]

_POSITIONS = {verdict: position for position, verdict in enumerate(Verdict)}


def confusion(gold: Sequence[Verdict], predicted: Sequence[Verdict]) -> Confusion:
    """Counts with a row for each gold verdict and a column for each predicted, in Verdict order."""
    return _counted(
        [3 * _POSITIONS[a] + _POSITIONS[b] for a, b in zip(gold, predicted, strict=True)]
    )


def confusion_of_scores(gold: NDArray[np.float64], predicted: NDArray[np.float64]) -> Confusion:
    """As `confusion`, for the verdicts of scores. A pair that holds a NaN is left out."""
    pairs = np.column_stack([gold, predicted])
    pairs = pairs[~np.isnan(pairs).any(axis=1)]
    positions = (pairs > IMPLAUSIBLE_UP_TO).astype(int) + (pairs >= PLAUSIBLE_FROM)
    return _counted(positions @ [3, 1])


def accuracy(matrix: Confusion) -> float:
    """The share of right verdicts; 0 if there are none at all."""
    return float(np.trace(matrix) / max(matrix.sum(), 1))


def f_scores(matrix: Confusion) -> tuple[float, ...]:
    """F1 of each verdict, in Verdict order; 0 for one that is neither gold nor predicted."""
    totals = matrix.sum(axis=0) + matrix.sum(axis=1)
    return tuple(float(one) for one in 2 * np.diag(matrix) / np.maximum(totals, 1))


def _counted(cells: ArrayLike) -> Confusion:
    return np.bincount(np.asarray(cells, dtype=int), minlength=9).reshape(3, 3).astype(np.int64)
