"""Scores, verdicts and verdict probabilities for one ordered quantity, from held-out ratings."""

from dataclasses import dataclass

import numpy as np

from clozeplaus.models.heads import Labels, Prediction, softmax
from clozeplaus.models.scale import Floats, Scale, share_cuts
from clozeplaus.results import VerdictRule

# Keeps the fit finite when a small held-out set is perfectly separated or lacks a verdict.
_RIDGE = 0.01
_MOST_STEPS, _LEAST_STEP = 100, 1e-6


@dataclass(frozen=True)
class Calibration:
    """`cuts` holds each rule's two levels; the rest is a quantile scale and a logistic fit."""

    points: list[float]
    levels: list[float]
    cuts: dict[str, list[float]]
    slopes: list[float]
    intercepts: list[float]

    @classmethod
    def fit(cls, values: Floats, labels: Labels) -> "Calibration":
        counts = np.bincount(labels, minlength=3).astype(float)
        sums = np.bincount(labels, values[:, 0], minlength=3).astype(float)
        return cls.from_sums(values[:, 0], counts, sums)

    @classmethod
    def from_sums(cls, values: Floats, counts: Floats, sums: Floats) -> "Calibration":
        """Fit from each verdict's count and its sum of `values`.

        Those are the sufficient statistics of the logistic fit, so no label needs to be stored.
        """
        slopes, intercepts = _logistic(values, counts, sums)
        balanced = share_cuts(counts)
        # The likeliest verdict is right most often. Searching cuts for accuracy is less stable.
        likeliest = (values[:, None] * slopes + intercepts).argmax(1)
        accurate = share_cuts(np.bincount(likeliest, minlength=3).astype(float))
        scale = Scale.of(values, np.concatenate([balanced, accurate]))
        cuts = {
            VerdictRule.BALANCED.value: balanced.tolist(),
            VerdictRule.ACCURACY.value: accurate.tolist(),
        }
        return cls(scale.points, scale.levels, cuts, slopes.tolist(), intercepts.tolist())

    def predict(self, values: Floats, rule: VerdictRule) -> Prediction:
        return values[:, 0], Scale(self.points, self.levels).score(values[:, 0], self.cuts[rule])

    def values_at(self, scores: Floats) -> Floats:
        """The column of values that get these scores under the balanced rule."""
        points = np.array(self.points)
        own = self.predict(points[:, None], VerdictRule.BALANCED)[1]
        return np.asarray(np.interp(scores, own, points))[:, None]

    def probabilities(self, values: Floats) -> Floats:
        return softmax(values * self.slopes + self.intercepts)


def _logistic(values: Floats, counts: Floats, sums: Floats) -> tuple[Floats, Floats]:
    """Multinomial logistic regression by Newton's method, which spares importing SciPy."""
    centre, spread = values.mean(), values.std() or 1.0
    design = np.column_stack([(values - centre) / spread, np.ones(len(values))])
    observed = np.array([(sums - centre * counts) / spread, counts])

    def loss(weights: Floats) -> float:
        fit = np.logaddexp.reduce(design @ weights, axis=1).sum() - (weights * observed).sum()
        return float(fit + _RIDGE * (weights**2).sum() / 2)

    weights = np.zeros((2, 3))
    for _ in range(_MOST_STEPS):
        shares = softmax(design @ weights)
        gradient = design.T @ shares - observed + _RIDGE * weights
        spreads = shares[:, :, None] * (np.eye(3) - shares[:, None])
        hessian = np.einsum("ni,nj,nkl->ikjl", design, design, spreads).reshape(6, 6)
        step = np.linalg.solve(hessian + _RIDGE * np.eye(6), gradient.ravel()).reshape(2, 3)
        while np.abs(step).max() > _LEAST_STEP and loss(weights - step) > loss(weights):
            step /= 2
        if np.abs(step).max() <= _LEAST_STEP:
            break
        weights -= step
    slopes, intercepts = weights
    return slopes / spread, intercepts - slopes * centre / spread
