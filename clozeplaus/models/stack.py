"""The ensemble: a non-negative blend of members, fitted on items that none was trained on."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from clozeplaus.models.calibration import Calibration
from clozeplaus.models.heads import Labels, Prediction
from clozeplaus.models.scale import Floats
from clozeplaus.results import VerdictRule

# A member with a smaller share adds more noise than signal.
_LEAST_SHARE = 0.05


@dataclass(frozen=True)
class HeldOut:
    """A model's scores on held-out items, with the statistics that the ensemble is fitted from.

    `covariance` is between the scores and people's mean ratings. For each verdict that people gave,
    `counts` has its fillers and `sums` the total of their scores. These suffice to stack and
    calibrate any subset of models, so no rating is stored. `key` identifies the items.
    """

    key: str
    scores: list[float]
    covariance: float
    counts: list[float]
    sums: list[float]

    @classmethod
    def of(cls, key: str, scores: Floats, gold: Floats, labels: Labels) -> "HeldOut":
        scores = scores.round(3)
        return cls(
            key=key,
            scores=scores.tolist(),
            covariance=float(np.mean((scores - scores.mean()) * (gold - gold.mean()))),
            counts=np.bincount(labels, minlength=3).astype(float).tolist(),
            sums=np.bincount(labels, scores, minlength=3).tolist(),
        )


@dataclass(frozen=True)
class Stack:
    """`weights` sum to 1. `leader` is the head of a tuned member that has most of the weight."""

    weights: dict[str, float]
    calibration: Calibration
    leader: Calibration | None

    @classmethod
    def fit(
        cls, members: Mapping[str, HeldOut], heads: Mapping[str, object] | None = None
    ) -> "Stack":
        """Members that were held out on another set than the first one's are left out."""
        first = next(iter(members.values()))
        members = {name: one for name, one in members.items() if one.key == first.key}
        scores = np.array([one.scores for one in members.values()])
        weights = _weights(scores, np.array([one.covariance for one in members.values()]))
        sums = weights @ np.array([one.sums for one in members.values()])
        calibration = Calibration.from_sums(weights @ scores, np.array(first.counts), sums)
        head = (heads or {}).get(list(members)[int(weights.argmax())])
        leader = head if isinstance(head, Calibration) and weights.max() > 0.5 else None
        return cls(dict(zip(members, weights.tolist(), strict=True)), calibration, leader)

    def predict(self, blend: Floats, rule: VerdictRule) -> Prediction:
        return self.calibration.predict(blend, rule)

    def probabilities(self, blend: Floats) -> Floats:
        """The leader's at the same score, if there is one.

        The blend is made of ranks, which a logistic curve fits worse than it fits raw ratings.
        """
        if self.leader is None:
            return self.calibration.probabilities(blend)
        scores = self.predict(blend, VerdictRule.BALANCED)[1]
        return self.leader.probabilities(self.leader.values_at(scores))

    def blend(self, scores: Mapping[str, Floats]) -> Floats:
        """A column, as `calibration` takes it."""
        parts = [weight * scores[name] for name, weight in self.weights.items()]
        column: Floats = np.sum(parts, axis=0)[:, None]
        return column


def _weights(scores: Floats, with_gold: Floats) -> Floats:
    """Non-negative least squares from covariances, dropping the slightest member in turn."""
    covariance = np.atleast_2d(np.cov(scores, bias=True)) + 1e-6 * np.eye(len(scores))
    kept = list(range(len(scores)))
    weights = np.zeros(len(scores))
    while True:
        fitted = non_negative_solution(covariance[np.ix_(kept, kept)], with_gold[kept])
        if fitted.sum() == 0:
            fitted = np.ones(len(kept))
        if fitted.min() >= _LEAST_SHARE * fitted.sum():
            weights[kept] = fitted / fitted.sum()
            return weights
        del kept[int(fitted.argmin())]


def non_negative_solution(covariance: Floats, with_gold: Floats) -> Floats:
    """Lawson and Hanson's active-set method. Importing SciPy's would delay a first score by 15%."""
    weights, free = np.zeros(len(with_gold)), np.zeros(len(with_gold), dtype=bool)
    while (gains := np.where(free, 0, with_gold - covariance @ weights)).max() > 1e-10:
        free[gains.argmax()] = True
        while True:
            best = np.zeros(len(weights))
            best[free] = np.linalg.solve(covariance[np.ix_(free, free)], with_gold[free])
            if not (negative := np.flatnonzero(best < 0)).size:
                break
            # Move toward `best` until the first weight reaches zero, and hold that one there.
            reach = weights[negative] / (weights - best)[negative]
            weights += reach.min() * (best - weights)
            free[negative[reach.argmin()]] = False
        weights = best
    return weights
