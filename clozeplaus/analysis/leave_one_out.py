"""Leave one rater out: that rater and each model are correlated with the other raters' mean.

Against the mean of all raters a model would have an easier test than a person, as that mean is
less noisy.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from clozeplaus.analysis import estimate
from clozeplaus.analysis.correlation import (
    MIN_FILLERS,
    Floats,
    Integers,
    Mask,
    spearman_by_group,
)
from clozeplaus.analysis.estimate import Difference
from clozeplaus.analysis.jackknife import Jackknife, standard_error
from clozeplaus.analysis.ratings import Ratings, mean_of

# Who beats whom is close to a coin toss on fewer fillers: at 20, a correlation's standard error
# is still about 0.2.
MIN_FILLERS_TO_BEAT = 20


@dataclass(frozen=True)
class RaterComparison:
    """A rater's `own` correlation on `n` fillers, and each model's; or the `reason` for none."""

    rater: int
    n: int
    own: float | None
    models: dict[str, float]
    reason: str = ""


@dataclass(frozen=True)
class ModelComparison:
    """A model's and the raters' mean correlation, on the fillers that the model scored.

    The model `beats` so many of the `compared` raters, who have MIN_FILLERS_TO_BEAT or more.
    """

    model: float
    people: float
    difference: Difference
    beats: int
    compared: int


@dataclass(frozen=True)
class LeaveOneOut:
    """Means are over the raters with a figure, weighted by their fillers."""

    raters: tuple[RaterComparison, ...]
    people: float | None
    models: dict[str, ModelComparison]


def measure(ratings: Ratings, scores: Mapping[str, Floats]) -> LeaveOneOut:
    """`scores` go by filler, with NaN where a model has none."""
    rest = _others_mean(ratings.fillers, ratings.values, np.ones(len(ratings.values), dtype=bool))
    shared = ~np.isnan(rest)
    everything = _Sample(ratings, rest, shared)
    by_rater: dict[str, Floats] = {}
    models = {}
    for name, values in scores.items():
        scored = shared & ~np.isnan(values[ratings.fillers])
        sample = everything if (scored == shared).all() else _Sample(ratings, rest, scored)
        if sample.people is not None:
            by_rater[name], models[name] = sample.against(values)
    corrected = estimate.with_holm({name: one.difference for name, one in models.items()})
    return LeaveOneOut(
        tuple(everything.rater(number, by_rater) for number in range(ratings.rater_count)),
        everything.people,
        {
            name: ModelComparison(one.model, one.people, corrected[name], one.beats, one.compared)
            for name, one in models.items()
        },
    )


def rater_agreement(raters: Integers, fillers: Integers, ratings: Floats, counts: Mask) -> Floats:
    """Each rater's correlation with the mean of the others' ratings that count, or NaN.

    The arrays have an entry a rating. A rater's own ratings are used whether they count or not.
    """
    rater_count = int(raters.max(initial=-1)) + 1
    rest = _others_mean(fillers, ratings, counts)
    shared = ~np.isnan(rest)
    found = spearman_by_group(raters[shared], rater_count, rest[shared], ratings[shared])
    enough = np.bincount(raters[shared], minlength=rater_count) >= MIN_FILLERS
    return np.where(enough, found, np.nan)


def _others_mean(fillers: Integers, values: Floats, counts: Mask) -> Floats:
    """For each rating, the mean of the filler's other ratings that count; NaN without any."""
    own = values * counts
    sums, sizes = np.bincount(fillers, own), np.bincount(fillers, counts)
    return mean_of(sums[fillers] - own, sizes[fillers] - counts)


class _Sample:
    """Some of the ratings. Its arrays have a row a rater and a column a round of the jackknife."""

    def __init__(self, ratings: Ratings, rest: Floats, used: Mask) -> None:
        self._fillers = ratings.fillers[used]
        self._filler_count = np.count_nonzero(np.bincount(self._fillers))
        self._jackknife = Jackknife(
            rest[used], ratings.raters[used], ratings.rater_count, ratings.items[self._fillers]
        )
        own, sizes = self._jackknife.spearman(ratings.values[used]), self._jackknife.sizes
        self._weights = np.where(np.isnan(own) | (sizes < MIN_FILLERS), 0, sizes)
        self._own = np.nan_to_num(own)
        self.people = float(self._mean(self._own)[0]) if self._weights[:, 0].any() else None

    def against(self, scores: Floats) -> tuple[Floats, ModelComparison]:
        """A model's correlation for each rater (NaN where they have none), and their summary."""
        # A model whose scores are all equal on a rater's fillers gets 0. Leaving that rater out
        # of its mean would judge it on other fillers than the people.
        found = np.nan_to_num(self._jackknife.spearman(scores[self._fillers]))
        model, people = self._mean(found), self._mean(self._own)
        compared = self._weights[:, 0] >= MIN_FILLERS_TO_BEAT
        beaten = compared & (found[:, 0] > self._own[:, 0] + 1e-12)
        summary = ModelComparison(
            float(model[0]),
            float(people[0]),
            self._difference(model - people),
            int(beaten.sum()),
            int(compared.sum()),
        )
        return np.where(self._weights[:, 0] > 0, found[:, 0], np.nan), summary

    def rater(self, number: int, models: Mapping[str, Floats]) -> RaterComparison:
        size = int(self._jackknife.sizes[number, 0])
        if size < MIN_FILLERS:
            reason = f"needs {MIN_FILLERS} fillers that others rated too"
        elif not self._weights[number, 0]:
            reason = "their ratings, or the others’ means, are all equal"
        else:
            found = {name: float(one[number]) for name, one in models.items()}
            defined = {name: value for name, value in found.items() if not np.isnan(value)}
            return RaterComparison(number, size, float(self._own[number, 0]), defined)
        return RaterComparison(number, size, None, {}, reason)

    def _mean(self, correlations: Floats) -> Floats:
        with np.errstate(invalid="ignore"):
            means: Floats = (correlations * self._weights).sum(axis=0) / self._weights.sum(axis=0)
        return means

    def _difference(self, rounds: Floats) -> Difference:
        value, size = float(rounds[0]), (int(self._filler_count), self._jackknife.items)
        if self._jackknife.items < estimate.MIN_ITEMS:
            return Difference(value, None, None, *size, estimate.FEW_ITEMS)
        if np.isnan(rounds).any():
            return Difference(value, None, None, *size, estimate.LITTLE_VARIATION)
        freedom = self._jackknife.blocks - 1
        return estimate.t_difference(value, standard_error(rounds[1:]), freedom, *size)
