"""Scores and verdicts for one ordered quantity, from held-out ratings."""

from dataclasses import dataclass

import numpy as np

from clozeplaus.models.heads import Labels, Prediction
from clozeplaus.models.odds import Odds, terms_of, verdict_sums
from clozeplaus.models.scale import Floats, Scale, share_cuts
from clozeplaus.results import VerdictRule


@dataclass(frozen=True)
class Calibration:
    """`points` and `levels` are a quantile scale, and `cuts` holds each rule's two levels on it."""

    points: list[float]
    levels: list[float]
    cuts: dict[str, list[float]]

    @classmethod
    def fit(cls, values: Floats, labels: Labels) -> "Calibration":
        counts = np.bincount(labels, minlength=3).astype(float)
        balanced = share_cuts(counts)
        terms = terms_of(Scale.of(values[:, 0], balanced).score(values[:, 0], balanced.tolist()))
        odds = Odds.fit(terms, counts, verdict_sums(terms, labels))
        return cls.of(values[:, 0], counts, odds.at(terms))

    @classmethod
    def of(cls, values: Floats, counts: Floats, probabilities: Floats) -> "Calibration":
        """From how often people gave each verdict, and the verdicts' probabilities at `values`."""
        balanced = share_cuts(counts)
        # The likeliest verdict is right most often. Searching cuts for accuracy is less stable.
        accurate = share_cuts(np.bincount(probabilities.argmax(1), minlength=3).astype(float))
        scale = Scale.of(values, np.concatenate([balanced, accurate]))
        cuts = {
            VerdictRule.BALANCED.value: balanced.tolist(),
            VerdictRule.ACCURACY.value: accurate.tolist(),
        }
        return cls(scale.points, scale.levels, cuts)

    def predict(self, values: Floats, rule: VerdictRule) -> Prediction:
        return values[:, 0], Scale(self.points, self.levels).score(values[:, 0], self.cuts[rule])

    def values_at(self, scores: Floats) -> Floats:
        """The column of values that get these scores under the balanced rule."""
        points = np.array(self.points)
        own = self.predict(points[:, None], VerdictRule.BALANCED)[1]
        return np.asarray(np.interp(scores, own, points))[:, None]
