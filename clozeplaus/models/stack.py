"""The ensemble: a blend of the members that help, fitted on items that none was trained on."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from clozeplaus.models.calibration import Calibration, Odds, terms_of, verdict_sums
from clozeplaus.models.heads import Labels, Prediction
from clozeplaus.models.scale import Floats
from clozeplaus.results import VerdictRule

# On CLAIRE's dev split, seeds of one recipe differ by less than this in their correlation with
# people. On fewer fillers the noise is larger.
_NOISE, _DEV_FILLERS = 0.005, 2500
# The standard deviation of people's mean ratings there.
_SPREAD = 1.26


@dataclass(frozen=True)
class HeldOut:
    """A model's scores on held-out items, with the statistics that the ensemble is fitted from.

    `covariance` is between the scores and people's mean ratings. For each verdict that people gave,
    `counts` has its fillers, `sums` the total of their scores, and `bend_sums` that of the odds'
    other terms. These suffice to stack and calibrate any subset of models, so no rating is stored.
    `key` identifies the items.
    """

    key: str
    scores: list[float]
    covariance: float
    counts: list[float]
    sums: list[float]
    bend_sums: list[list[float]] = field(default_factory=list)

    @classmethod
    def of(cls, key: str, scores: Floats, gold: Floats, labels: Labels) -> "HeldOut":
        scores = scores.round(3)
        sums, *bend_sums = verdict_sums(terms_of(scores), labels).tolist()
        return cls(
            key=key,
            scores=scores.tolist(),
            covariance=float(np.mean((scores - scores.mean()) * (gold - gold.mean()))),
            counts=np.bincount(labels, minlength=3).astype(float).tolist(),
            sums=sums,
            bend_sums=bend_sums,
        )


@dataclass(frozen=True)
class Stack:
    """`weights` sum to 1. The scores that it takes are its members' under the balanced rule."""

    weights: dict[str, float]
    calibration: Calibration
    odds: Odds

    @classmethod
    def fit(cls, members: Mapping[str, HeldOut]) -> "Stack":
        """Members that were held out on another set than the first one's are left out."""
        first = next(iter(members.values()))
        members = {name: one for name, one in members.items() if one.key == first.key}
        scores = {name: np.array(one.scores) for name, one in members.items()}
        with_gold = np.array([one.covariance for one in members.values()])
        shares = _weights(np.array(list(scores.values())), with_gold)
        weights = dict(zip(members, shares.tolist(), strict=True))
        # A file of format 1 has no `bend_sums`. With such a member the odds do not bend.
        sums = {name: [one.sums, *one.bend_sums] for name, one in members.items() if weights[name]}
        shared = min(map(len, sums.values()))
        blended = np.sum([weights[name] * np.array(own[:shared]) for name, own in sums.items()], 0)
        terms, counts = _blended_terms(weights, scores), np.array(first.counts)
        odds = Odds.fit(terms, counts, blended)
        return cls(weights, Calibration.of(terms[:, 0], counts, odds.at(terms)), odds)

    @property
    def sole_member(self) -> str | None:
        """If it has the whole share. Its own scores then stand, with no second calibration."""
        return next((name for name, share in self.weights.items() if share == 1), None)

    def predict(self, scores: Mapping[str, Floats], rule: VerdictRule) -> Prediction:
        """The raw value is the blend."""
        return self.calibration.predict(_blended_terms(self.weights, scores)[:, :1], rule)

    def probabilities(self, scores: Mapping[str, Floats]) -> Floats:
        return self.odds.at(_blended_terms(self.weights, scores))


def _blended_terms(weights: Mapping[str, float], scores: Mapping[str, Floats]) -> Floats:
    """The first column is the blend of the scores themselves."""
    terms: Floats = np.sum([share * terms_of(scores[name]) for name, share in weights.items()], 0)
    return terms


def _weights(scores: Floats, with_gold: Floats) -> Floats:
    """Least squares from covariances. Members join, best first, while they help beyond noise."""
    covariance = np.atleast_2d(np.cov(scores, bias=True)) + 1e-6 * np.eye(len(scores))
    noise = _NOISE * max(1.0, _DEV_FILLERS / scores.shape[1]) ** 0.5

    def blend(members: list[int]) -> tuple[float, Floats]:
        """Its correlation with people, and its weights. A negative weight rules it out."""
        weights = np.zeros(len(scores))
        weights[members] = np.linalg.solve(covariance[np.ix_(members, members)], with_gold[members])
        if weights[members].min() <= 0:
            return -np.inf, weights
        return float(weights @ with_gold) ** 0.5 / _SPREAD, weights / weights.sum()

    first = max(range(len(scores)), key=lambda one: blend([one])[0])
    reached = blend([first])[0]
    weights: Floats = np.eye(len(scores))[first]
    while others := np.flatnonzero(weights == 0).tolist():
        kept = np.flatnonzero(weights).tolist()
        found, wider = max((blend([*kept, one]) for one in others), key=lambda pair: pair[0])
        if found <= reached + noise:
            break
        reached, weights = found, wider
    return weights
