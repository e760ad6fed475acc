"""Leave one rater out: that rater and each model are correlated with the other raters' mean.

Against the mean of all raters a model would have an easier test than a person, as that mean is
less noisy.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from clozeplaus.analysis import intervals
from clozeplaus.analysis.correlation import MIN_FILLERS, Floats, Mask, spearman_in_samples
from clozeplaus.analysis.intervals import Difference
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
    sums, counts = np.bincount(ratings.fillers, ratings.values), ratings.counts()
    rest = mean_of(sums[ratings.fillers] - ratings.values, counts[ratings.fillers] - 1)
    shared = ~np.isnan(rest)
    scored = {name: shared & ~np.isnan(one[ratings.fillers]) for name, one in scores.items()}
    whole = {name: one for name, one in scores.items() if (scored[name] == shared).all()}
    everything = _Sample(ratings, rest, shared, whole)
    samples = {
        name: everything if name in whole else _Sample(ratings, rest, scored[name], {name: one})
        for name, one in scores.items()
    }
    samples = {name: sample for name, sample in samples.items() if sample.people is not None}
    models = {name: sample.comparison(name) for name, sample in samples.items()}
    corrected = intervals.with_holm({name: one.difference for name, one in models.items()})
    return LeaveOneOut(
        tuple(everything.rater(number, samples) for number in range(ratings.rater_count)),
        everything.people,
        {name: replace(one, difference=corrected[name]) for name, one in models.items()},
    )


class _Sample:
    """Some of the ratings. Its arrays have a row a round of the jackknife and a column a rater."""

    def __init__(
        self, ratings: Ratings, rest: Floats, used: Mask, scores: Mapping[str, Floats]
    ) -> None:
        fillers, raters, rater_count = (
            ratings.fillers[used],
            ratings.raters[used],
            ratings.rater_count,
        )
        self._size = len(np.unique(fillers)), len(np.unique(ratings.items[fillers]))
        blocks, present = intervals.jackknife_rounds(ratings.items[fillers])
        columns = [ratings.values[used], *(one[fillers] for one in scores.values())]
        found = spearman_in_samples(rest[used], columns, blocks, present, raters, rater_count)
        by_block = np.zeros((present.shape[1], rater_count))
        np.add.at(by_block, (blocks, raters), 1)
        self._sizes = present @ by_block
        self._weights = np.where(np.isnan(found[0]) | (self._sizes < MIN_FILLERS), 0, self._sizes)
        # A model whose scores are all equal on a rater's fillers gets 0. Leaving that rater out
        # of its mean would judge it on other fillers than the people.
        self._own, *models = np.nan_to_num(found)
        self._models = dict(zip(scores, models, strict=True))
        self.people = float(self._mean(self._own)[0]) if self._weights[0].any() else None

    def comparison(self, name: str) -> ModelComparison:
        model, people = self._mean(self._models[name]), self._mean(self._own)
        compared = self._weights[0] >= MIN_FILLERS_TO_BEAT
        beaten = compared & (self._models[name][0] > self._own[0] + 1e-12)
        return ModelComparison(
            float(model[0]),
            float(people[0]),
            self._difference(model - people),
            int(beaten.sum()),
            int(compared.sum()),
        )

    def rater(self, number: int, samples: Mapping[str, "_Sample"]) -> RaterComparison:
        """`samples` has, by model, the sample of the fillers that it scored."""
        size = int(self._sizes[0, number])
        if size < MIN_FILLERS:
            reason = f"needs {MIN_FILLERS} fillers that others rated too"
        elif not self._weights[0, number]:
            reason = "their ratings, or the others’ means, are all equal"
        else:
            models = {
                name: float(sample._models[name][0, number])
                for name, sample in samples.items()
                if sample._weights[0, number]
            }
            return RaterComparison(number, size, float(self._own[0, number]), models)
        return RaterComparison(number, size, None, {}, reason)

    def _mean(self, correlations: Floats) -> Floats:
        with np.errstate(invalid="ignore"):
            means: Floats = (correlations * self._weights).sum(axis=1) / self._weights.sum(axis=1)
        return means

    def _difference(self, rounds: Floats) -> Difference:
        value, partial = float(rounds[0]), rounds[1:]
        if len(partial) < intervals.MIN_ITEMS:
            return Difference(value, None, None, *self._size, intervals.FEW_ITEMS)
        if np.isnan(partial).any():
            return Difference(value, None, None, *self._size, intervals.LITTLE_VARIATION)
        error = intervals.jackknife_error(partial)
        return intervals.t_difference(value, error, len(partial) - 1, *self._size)
