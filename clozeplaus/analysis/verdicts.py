"""How well predicted verdicts match people's."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from clozeplaus.analysis import intervals
from clozeplaus.analysis.correlation import Floats, Integers
from clozeplaus.analysis.intervals import Estimate
from clozeplaus.items import IMPLAUSIBLE_UP_TO, PLAUSIBLE_FROM, Verdict

Confusion = NDArray[np.int64]

_POSITIONS = {verdict: position for position, verdict in enumerate(Verdict)}


def confusion(gold: Sequence[Verdict], predicted: Sequence[Verdict]) -> Confusion:
    """Counts with a row for each gold verdict and a column for each predicted, in Verdict order."""
    return _counted(
        [3 * _POSITIONS[a] + _POSITIONS[b] for a, b in zip(gold, predicted, strict=True)]
    )


def positions(
    values: Floats, bands: tuple[float, float] = (IMPLAUSIBLE_UP_TO, PLAUSIBLE_FROM)
) -> Floats:
    """Each value's verdict as its position in Verdict order; NaN stays NaN."""
    implausible_up_to, plausible_from = bands
    found = (values > implausible_up_to).astype(float) + (values >= plausible_from)
    return np.where(np.isnan(values), np.nan, found)


def confusion_of_positions(gold: Floats, predicted: Floats) -> Confusion:
    """As `confusion`. A pair that holds a NaN is left out."""
    cells = 3 * gold + predicted
    return _counted(cells[~np.isnan(cells)])


def accuracy_estimate(gold: Floats, predicted: Floats, items: Integers) -> Estimate:
    """From verdicts' positions, with an interval that allows for fillers sharing an item."""
    known = ~np.isnan(gold + predicted)
    _, numbers = np.unique(items[known], return_inverse=True)
    right = np.bincount(numbers, gold[known] == predicted[known]).astype(float)
    return intervals.share(right, np.bincount(numbers).astype(float), int(known.sum()))


def accuracy(matrix: Confusion) -> float:
    """The share of right verdicts; 0 if there are none at all."""
    return float(np.trace(matrix) / max(matrix.sum(), 1))


def f_scores(matrix: Confusion) -> tuple[float, ...]:
    """F1 of each verdict, in Verdict order; 0 for one that is neither gold nor predicted."""
    totals = matrix.sum(axis=0) + matrix.sum(axis=1)
    return tuple(float(one) for one in 2 * np.diag(matrix) / np.maximum(totals, 1))


def _counted(cells: ArrayLike) -> Confusion:
    return np.bincount(np.asarray(cells, dtype=int), minlength=9).reshape(3, 3).astype(np.int64)
