"""The head of a model that learnt from a study: a correction to a tuned model's rating.

The correction is a ridge regression on the hidden states behind the rating. It learns how people
order fillers, not how high they rate: a study's level says more about its scale and its raters
than about sense. It fades out for text that is unlike the study's.
"""

import base64
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from clozeplaus.items import Item
from clozeplaus.models.calibration import Calibration
from clozeplaus.models.heads import Labels, Prediction
from clozeplaus.models.scale import Floats
from clozeplaus.models.seen import item_hash, pack, unpack
from clozeplaus.results import VerdictRule

# The directions in which the study's states vary most. What lies outside them is what is unusual.
_AXES = 8
# This share of fillers like the study's get the whole correction. At `_FAR` times their
# unusualness, none is left.
_NEAR_SHARE, _FAR = 0.9, 1.5
_PENALTIES = np.logspace(2, 6, 17)
_RATING_SCALE = 2000
# However little the raters agree with the rating, it is trusted as if they correlated by this much.
_LEAST_TRUST = 0.5


@dataclass(frozen=True)
class _Region:
    """Where the states of a study's fillers lie."""

    centre: Floats
    spread: Floats
    axes: Floats

    @classmethod
    def of(cls, states: Floats) -> "_Region":
        from sklearn.utils.extmath import randomized_svd

        centre, spread = states.mean(0), states.std(0) + 1e-3
        count = min(_AXES, max(len(states) // 4, 1))
        axes = randomized_svd((states - centre) / spread, count, n_iter=2, random_state=0)[2]
        return cls(centre, spread, axes)

    def standardised(self, states: Floats) -> Floats:
        return (states - self.centre) / self.spread

    def unusualness(self, states: Floats) -> Floats:
        own = self.standardised(states)
        left: Floats = (own**2).sum(1) - ((own @ self.axes.T) ** 2).sum(1)
        return left


@dataclass(frozen=True)
class Correction:
    """`values` have a row for each filler: the tuned model's rating, then its states."""

    region: _Region
    weights: Floats
    slope: float
    intercept: float
    near: float

    @classmethod
    def fit(cls, values: Floats, people: Floats, items: Labels) -> "Correction":
        """`people` are mean ratings on any scale. `items` says which item each filler is of."""
        from sklearn.linear_model import RidgeCV

        rating, states = values[:, 0], values[:, 1:]
        region = _Region.of(states)
        own, wanted = _z_scores(rating), _z_scores(people)
        # Scaled up, the rating goes all but unpenalised: the states add only what it lacks.
        features = np.column_stack([own * _RATING_SCALE, region.standardised(states)])
        fitted = RidgeCV(_PENALTIES).fit(features, wanted).coef_
        weights = fitted[1:]
        slope = fitted[0] * _RATING_SCALE + max(_LEAST_TRUST - np.mean(own * wanted), 0)
        # The study's fillers keep the mean and the spread that the tuned model gave them.
        stretch = rating.std() / ((slope * own + features[:, 1:] @ weights).std() or 1)
        slope *= stretch / (rating.std() or 1)
        thirds = np.unique(items, return_inverse=True)[1] % 3
        unseen = [
            _Region.of(states[thirds != part]).unusualness(states[thirds == part])
            for part in range(3)
        ]
        near = float(np.quantile(np.concatenate(unseen), _NEAR_SHARE))
        return cls(region, weights * stretch, slope, rating.mean() * (1 - slope), max(near, 1e-9))

    def rating(self, values: Floats) -> Floats:
        rating, states = values[:, 0], values[:, 1:]
        moved = self.region.standardised(states) @ self.weights
        learnt = self.slope * rating + self.intercept + moved
        share = np.interp(self.region.unusualness(states) / self.near, [1, _FAR], [1, 0])
        corrected: Floats = rating + share * (learnt - rating)
        return corrected

    def packed(self) -> str:
        """Base64 of little-endian float32: four numbers, then rows as wide as the states."""
        region = self.region
        rows = np.vstack([self.weights, region.centre, region.spread, region.axes])
        numbers = np.r_[len(self.weights), self.slope, self.intercept, self.near, rows.ravel()]
        return base64.b64encode(numbers.astype("<f4").tobytes()).decode()

    @classmethod
    def unpacked(cls, text: str) -> "Correction":
        numbers = np.frombuffer(base64.b64decode(text), "<f4").astype(float)
        rows = numbers[4:].reshape(-1, int(numbers[0]))
        return cls(_Region(rows[1], rows[2], rows[3:]), rows[0], *numbers[1:4])


@dataclass(frozen=True)
class Learnt(Calibration):
    """The tuned model's own calibration, after a correction.

    The first of `corrections` learnt from all of `study`. Each other one learnt without the items
    of one of the `folds`, which are packed hashes.
    """

    study: str
    corrections: list[str]
    folds: list[str]

    @classmethod
    def after(
        cls,
        tuned: Calibration,
        study: str,
        corrections: Sequence[Correction],
        folds: Sequence[Sequence[bytes]],
    ) -> "Learnt":
        packed = [one.packed() for one in corrections]
        return cls(tuned.points, tuned.levels, tuned.cuts, study, packed, list(map(pack, folds)))

    @cached_property
    def fold_of(self) -> dict[bytes, int]:
        """By item hash, the index of the correction that has not seen the item."""
        return {one: at for at, fold in enumerate(self.folds, 1) for one in unpack(fold)}

    @cached_property
    def _corrections(self) -> list[Correction]:
        return list(map(Correction.unpacked, self.corrections))

    def predict(self, values: Floats, rule: VerdictRule) -> Prediction:
        return super().predict(self._corrections[0].rating(values)[:, None], rule)

    def predict_out_of_fold(
        self, values: Floats, rule: VerdictRule, items: Sequence[Item]
    ) -> Prediction:
        """As `predict`, but an item that was learnt from is scored as if it had not been."""
        folds = np.array([self.fold_of.get(item_hash(it), 0) for it in items for _ in it.fillers])
        ratings = np.empty(len(values))
        for fold in np.unique(folds):
            ratings[folds == fold] = self._corrections[fold].rating(values[folds == fold])
        return super().predict(ratings[:, None], rule)


def _z_scores(values: Floats) -> Floats:
    scores: Floats = (values - values.mean()) / (values.std() or 1)
    return scores
