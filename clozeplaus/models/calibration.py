"""Scores, verdicts and their probabilities for one ordered quantity, from held-out ratings."""

from dataclasses import dataclass

import numpy as np

from clozeplaus.items import IMPLAUSIBLE_UP_TO, PLAUSIBLE_FROM
from clozeplaus.models.heads import Labels, Prediction, softmax
from clozeplaus.models.scale import Floats, Scale, share_cuts
from clozeplaus.results import VerdictRule

# Keeps the fit finite when a small held-out set is perfectly separated or lacks a verdict.
_RIDGE = 0.01
# Keeps the log-odds nearly straight when a small held-out set says little about the bends.
_BEND_RIDGE = 1.0
_MOST_STEPS, _LEAST_STEP = 100, 1e-6


def terms_of(scores: Floats) -> Floats:
    """A row for each score: itself, and how far it lies above each border between verdicts.

    The last two let the log-odds bend at the borders, as the score's own scale does.
    """
    bends = [np.maximum(scores - border, 0) for border in (IMPLAUSIBLE_UP_TO, PLAUSIBLE_FROM)]
    return np.column_stack([scores, *bends])


def verdict_sums(terms: Floats, labels: Labels) -> Floats:
    """A row for each term, with its total over the fillers that people gave each verdict."""
    return np.array([np.bincount(labels, term, minlength=3) for term in terms.T], dtype=float)


@dataclass(frozen=True)
class Odds:
    """The three verdicts' probabilities at a score, by multinomial logistic regression.

    `slopes` has a row for each term that was fitted, and a column for each verdict.
    """

    slopes: Floats
    intercepts: Floats

    @classmethod
    def fit(cls, terms: Floats, counts: Floats, sums: Floats) -> "Odds":
        """Each verdict's count and `verdict_sums` suffice, so no label needs to be stored.

        Terms beyond the last row of `sums` are not used.
        """
        terms = terms[:, : len(sums)]
        centre, spread = terms.mean(0), terms[:, 0].std() or 1.0
        design = np.column_stack([np.ones(len(terms)), (terms - centre) / spread])
        observed = np.vstack([counts, (sums - np.outer(centre, counts)) / spread])
        ridges = np.array([_RIDGE, _RIDGE] + [_BEND_RIDGE] * (len(sums) - 1))
        weights = _logistic(design, observed, ridges[:, None])
        slopes = weights[1:] / spread
        return cls(slopes, weights[0] - centre @ slopes)

    def at(self, terms: Floats) -> Floats:
        return softmax(terms[:, : len(self.slopes)] @ self.slopes + self.intercepts)


def _logistic(design: Floats, observed: Floats, ridges: Floats) -> Floats:
    """By Newton's method. `observed` is `design`'s total for each verdict.

    scikit-learn's fit needs the labels themselves.
    """

    def loss(weights: Floats) -> float:
        fit = np.logaddexp.reduce(design @ weights, axis=1).sum() - (weights * observed).sum()
        return float(fit + (ridges * weights**2).sum() / 2)

    weights, penalty = np.zeros(observed.shape), np.diag(np.repeat(ridges, 3))
    for _ in range(_MOST_STEPS):
        shares = softmax(design @ weights)
        gradient = design.T @ shares - observed + ridges * weights
        spreads = shares[:, :, None] * (np.eye(3) - shares[:, None])
        hessian = np.einsum("ni,nj,nkl->ikjl", design, design, spreads).reshape(penalty.shape)
        step = np.linalg.solve(hessian + penalty, gradient.ravel()).reshape(weights.shape)
        while np.abs(step).max() > _LEAST_STEP and loss(weights - step) > loss(weights):
            step /= 2
        if np.abs(step).max() <= _LEAST_STEP:
            break
        weights -= step
    return weights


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
