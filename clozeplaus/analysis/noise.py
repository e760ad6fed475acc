"""The noise in mean ratings: the ceiling that it sets, and what a larger study would give."""

import math
from dataclasses import dataclass

import numpy as np

from clozeplaus.analysis.agreement import Agreement
from clozeplaus.analysis.correlation import Integers, spearman
from clozeplaus.analysis.intervals import MIN_ITEMS, SEED, Estimate
from clozeplaus.analysis.ratings import Ratings, mean_of

WANTED_CEILING = 0.95

_CELLS = 400_000
_FEWEST_SPLITS, _MOST_SPLITS = 6, 100
_ROUND_MARGINS = (0.2, 0.1, 0.05, 0.02, 0.01, 0.005)
# A true gap is found four times in five when it is 2.8 standard errors wide; a margin is 1.96.
_FOR_POWER = (2.8 / 1.96) ** 2
_SMALLEST_GAP = 0.01


@dataclass(frozen=True)
class Ceiling:
    """`split_half` is the halves' mean Spearman on `n` fillers; `reason` says why `noise` is None.

    `raters` is the harmonic mean of the rated fillers' numbers of ratings.
    """

    split_half: float | None
    noise: float | None
    raters: float
    n: int
    reason: str = ""

    @property
    def value(self) -> float | None:
        return self.with_raters(self.raters)

    @property
    def reliability(self) -> float | None:
        """How well these mean ratings would correlate with those of as many other raters."""
        return None if self.value is None else self.value**2

    def with_raters(self, raters: float) -> float | None:
        """The ceiling if each filler had this many ratings."""
        return None if self.noise is None else 1 / math.sqrt(1 + self.noise / raters)

    def raters_for(self, ceiling: float) -> int | None:
        """The fewest ratings of each filler that give this ceiling."""
        if self.noise is None:
            return None
        return max(math.ceil(self.noise * ceiling**2 / (1 - ceiling**2) - 1e-9), 1)


def ceiling(ratings: Ratings) -> Ceiling:
    """The correlation with the mean ratings that a perfect model would reach.

    A mean of k ratings is taken to be a true value plus an error whose variance is `noise / k`
    times that of the true values. How well two halves of the raters agree gives `noise`. With
    halves of equal size this is the Spearman-Brown formula.
    """
    counts = ratings.counts()
    shared = counts >= 2
    size = int(shared.sum())
    raters = round(float(1 / np.mean(1 / counts[counts > 0])), 9) if counts.any() else 0.0
    if len(np.unique(ratings.items[shared])) < MIN_ITEMS:
        return Ceiling(None, None, raters, size, f"it needs {MIN_ITEMS} items rated by two people")
    random = np.random.default_rng(SEED)
    splits = np.clip(_CELLS // len(ratings.values), _FEWEST_SPLITS, _MOST_SPLITS)
    found = [_halves(ratings, random) for _ in range(splits)]
    defined = [one for one in found if one is not None]
    if not defined:
        return Ceiling(None, None, raters, size, "the ratings are too alike")
    halves = float(np.mean(defined))
    if halves <= 0:
        return Ceiling(halves, None, raters, size, "two halves of the raters do not agree at all")
    # Solve (1 + noise * a) * (1 + noise * b) = 1 / halves², where a and b are the mean
    # reciprocals of the halves' sizes.
    a, b = (float(np.mean(1 / ((counts[shared] + odd) // 2))) for odd in (0, 1))
    noise = (math.sqrt((a - b) ** 2 + 4 * a * b / halves**2) - a - b) / (2 * a * b)
    return Ceiling(halves, max(noise, 0), raters, size)


def _halves(ratings: Ratings, random: np.random.Generator) -> float | None:
    """Put the raters in a random order, and split each filler's ratings by that order.

    One order for all fillers keeps a rater on one side. Otherwise a rater's leniency, which moves
    all means alike, would count as noise.
    """
    place = random.permutation(ratings.rater_count)[ratings.raters]
    order = np.argsort(ratings.fillers * ratings.rater_count + place)
    counts = ratings.counts()
    ends, first = np.cumsum(counts), counts // 2
    sums = np.concatenate([[0], np.cumsum(ratings.values[order])])
    start, middle, end = (
        sums[at[first > 0]] for at in (ends - counts, ends - counts + first, ends)
    )
    sizes = first[first > 0], (counts - first)[first > 0]
    return spearman(mean_of(middle - start, sizes[0]), mean_of(end - middle, sizes[1]))


@dataclass(frozen=True)
class Design:
    """A study of this size, with the best model's expected Spearman and its interval's margin."""

    raters: float
    items: int
    new_ratings: int
    noise_ceiling: float
    spearman: float
    margin: float


@dataclass(frozen=True)
class Plan:
    """`designs` starts with the present one, and is empty without a noise ceiling.

    `items_to_separate` would tell `model` from `rival`, if the gap between them is as it seems.
    """

    model: str
    margin: float
    wanted_margin: float
    items_for_margin: int
    rival: str | None
    items_to_separate: int | None
    designs: list[Design]


def plan(agreement: Agreement, ceiling: Ceiling, counts: Integers) -> Plan | None:
    """None until the best model has an interval. `counts` are the rated fillers' ratings."""
    if not agreement.contenders:
        return None
    model, *rivals = agreement.contenders
    best = agreement.estimates[model]
    if not (margin := best.margin):
        return None
    wanted = next((one for one in _ROUND_MARGINS if one < 0.8 * margin), margin / 2)
    rival = to_separate = None
    gap = agreement.differences[model, rivals[0]] if rivals else None
    if gap and gap.margin > (gap.value or 0) >= _SMALLEST_GAP:
        growth = _FOR_POWER * (gap.margin / (gap.value or 1)) ** 2
        rival, to_separate = rivals[0], math.ceil(gap.items * growth)
    items = math.ceil(best.items * (margin / wanted) ** 2)
    return Plan(model, margin, wanted, items, rival, to_separate, _designs(best, ceiling, counts))


def _designs(best: Estimate, ceiling: Ceiling, counts: Integers) -> list[Design]:
    value = best.value or 0
    if ceiling.value is None:
        return []
    present = ceiling.value

    def design(raters: float, times_the_items: int) -> Design:
        reachable = ceiling.with_raters(raters) or present
        # Less noise in the means raises every correlation by the same factor, and a correlation's
        # standard error goes with 1 - r² and with the inverse root of the number of items.
        expected = max(min(value * reachable / present, 1), -1)
        narrowing = (1 - expected**2) / max(1 - value**2, 1e-9) / math.sqrt(times_the_items)
        topped_up = (raters - counts).clip(min=0).sum() if raters > ceiling.raters else 0
        added = int(topped_up + counts.sum() * (times_the_items - 1))
        items = best.items * times_the_items
        return Design(raters, items, added, reachable, expected, best.margin * narrowing)

    whole = round(ceiling.raters)
    more_raters = [design(raters, 1) for raters in sorted({whole + 1, 2 * whole})]
    return [design(ceiling.raters, 1), *more_raters, *(design(ceiling.raters, n) for n in (2, 4))]
