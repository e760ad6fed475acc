"""The fillers on which a model and people, or people among themselves, are furthest apart."""

from dataclasses import dataclass

import numpy as np

from clozeplaus.analysis.correlation import Floats
from clozeplaus.items import Item
from clozeplaus.report.figures import Report
from clozeplaus.report.wording import counted, opening

SHOWN = 8

_POINTS = np.arange(1, 6)


@dataclass(frozen=True)
class Disagreement:
    item: Item
    filler: str
    account: str


def with_model(report: Report, model: str) -> list[Disagreement]:
    """Where the score is at least one point from the mean rating, the widest gap first."""
    means, scores = report.fillers["mean"].to_numpy(), report.scores[model]
    gaps = np.abs(scores - means)
    return [
        _at(report, row, f"{opening(model)} gives {scores[row]:.1f}, but {_given(report, row)}.")
        for row in _largest(report, np.where(gaps >= 1, gaps, 0))
    ]


def among_people(report: Report) -> list[Disagreement]:
    """Where two ratings are at least two points apart, the greatest variance first."""
    tallies = report.tallies
    counts = np.maximum(tallies.sum(axis=1), 1)
    variances = (counts * (tallies @ _POINTS**2) - (tallies @ _POINTS) ** 2) / counts**2
    used = tallies > 0
    ranges = np.where(used, _POINTS, 0).max(axis=1) - np.where(used, _POINTS, 5).min(axis=1)
    return [
        _at(report, row, f"{_given(report, row).capitalize()}.")
        for row in _largest(report, np.where(ranges >= 2, variances, 0))
    ]


def _largest(report: Report, sizes: Floats) -> list[int]:
    """Of equal sizes, the one with more ratings behind it comes first."""
    order = np.lexsort((-report.tallies.sum(axis=1), -sizes))
    return [int(row) for row in order[:SHOWN] if sizes[row] > 0]


def _at(report: Report, row: int, account: str) -> Disagreement:
    filler = report.fillers.iloc[row]
    return Disagreement(report.items[filler["item_id"]], filler["filler"], account)


def _given(report: Report, row: int) -> str:
    tally = report.tallies[row]
    count = int(tally.sum())
    if count == 1:
        return f"the rater gave {tally @ _POINTS}"
    if count <= 8:
        each = ", ".join(map(str, np.repeat(_POINTS, tally)))
    else:
        each = ", ".join(f"{times} × {point}" for point, times in enumerate(tally, 1) if times)
    return f"{counted(count, 'rater')} gave {each} (mean {tally @ _POINTS / count:.1f})"
