"""The fillers on which a model and people, or people among themselves, are far apart."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from clozeplaus.analysis.correlation import Floats
from clozeplaus.items import Item
from clozeplaus.rating_scale import FIVE_POINTS
from clozeplaus.report.figures import Report
from clozeplaus.report.phrases import counted, opening, percent
from clozeplaus.results import format_score

# As shares of the scale's length: one point and two points on a scale from 1 to 5.
_LEAST_GAP, _LEAST_RANGE = 0.25, 0.5
_MOST_LISTED = 8


@dataclass(frozen=True)
class Disagreement:
    item_id: int
    item: Item
    filler: str
    account: str


class Disagreements:
    """Between `model` and people, the widest gap first; without one, among people.

    `rows` are rows of `report.fillers`. A large study has thousands, so they are described only
    when asked for.
    """

    def __init__(self, report: Report, model: str | None = None) -> None:
        self._report, self._model = report, model
        self._points = np.array(report.scale.points)
        if model is None:
            sizes = self._variances()
        else:
            values = pd.Series(report.values[model]).where(report.fillers["ratings"] > 0)
            self._percentiles = ((values.rank() - 0.5) / values.count()).to_numpy()
            sizes = self._gaps(model)
        # Of equal sizes, the one with more ratings behind it comes first.
        order = np.lexsort((-report.tallies.sum(axis=1), -sizes.round(10)))
        self.rows: list[int] = order[sizes[order] > 0].tolist()

    def described(self, rows: Iterable[int]) -> list[Disagreement]:
        fillers = self._report.fillers.iloc[list(rows)]
        return [
            Disagreement(item_id, self._report.items[item_id], filler, self._account(row, decided))
            for row, item_id, filler, decided in fillers[
                ["item_id", "filler", "adjudicated"]
            ].itertuples()
        ]

    def _variances(self) -> Floats:
        tallies, points, scale = self._report.tallies, self._points, self._report.scale
        counts = np.maximum(tallies.sum(axis=1), 1)
        variances = (counts * (tallies @ points**2) - (tallies @ points) ** 2) / counts**2
        lowest = np.where(tallies > 0, points, scale.high).min(axis=1)
        highest = np.where(tallies > 0, points, scale.low).max(axis=1)
        return np.where(highest - lowest >= _LEAST_RANGE * (scale.high - scale.low), variances, 0)

    def _gaps(self, model: str) -> Floats:
        """A raw value stands for the mean rating that has the same rank among the means."""
        scale, scores = self._report.scale, self._report.scores[model]
        means = self._report.fillers["mean"].to_numpy()
        known = ~np.isnan(self._percentiles)
        if scores.verdicts is not None:
            expected = scale.from_five(scores.shown)
        else:
            expected = np.full(len(means), np.nan)
            if known.any():
                expected[known] = np.quantile(
                    means[known], self._percentiles[known], method="hazen"
                )
        gaps = np.abs(expected - means).round(8) / (scale.high - scale.low)
        return np.where(gaps >= _LEAST_GAP, gaps, 0)

    def _account(self, row: int, adjudicated: float) -> str:
        given = self._given(row)
        decided = "" if np.isnan(adjudicated) else f" Adjudicated: {adjudicated:g}."
        if self._model is None:
            return f"{given}.{decided}"
        scale, scores = self._report.scale, self._report.scores[self._model]
        value = float(scores.shown[row])
        if scores.verdicts is None:
            said = f"ranks it above {percent(self._percentiles[row])} of the fillers ({value:.4g})"
        elif scale.points == FIVE_POINTS.points:
            said = f"gives {format_score(value)}"
        else:
            said = f"gives {format_score(value)} of 5, or {scale.from_five(value):.1f} on {scale}"
        return f"{opening(self._model)} {said}, but {given}.{decided}"

    def _given(self, row: int) -> str:
        tally, points = self._report.tallies[row], self._points
        count = int(tally.sum())
        if count == 1:
            return f"the rater gave {tally @ points}"
        if count <= _MOST_LISTED:
            each = ", ".join(map(str, np.repeat(points, tally)))
        else:
            pairs = zip(points, tally, strict=True)
            each = ", ".join(f"{times} × {point}" for point, times in pairs if times)
        return f"{counted(count, 'rater')} gave {each} (mean {tally @ points / count:.1f})"
