"""Figures that are counted item by item, and show what a pooled correlation can hide.

Whether scores order one item's fillers as people do, and whether they give people's verdicts.
"""

from dataclasses import dataclass, replace

import numpy as np

from clozeplaus.analysis import intervals
from clozeplaus.analysis.correlation import Floats, Integers, spearman_by_group
from clozeplaus.analysis.intervals import Difference, Estimate
from clozeplaus.rating_scale import FIVE_POINTS, RatingScale


@dataclass(frozen=True)
class ByItem:
    """A figure for each item, NaN where it is undefined, and the `sizes` in fillers behind it."""

    values: Floats
    sizes: Integers

    def less(self, other: "ByItem") -> Difference:
        """The mean difference on the items where both are defined, with a paired t-test.

        For shares, so the interval stops at -1 and 1.
        """
        gaps = self.values - other.values
        known = ~np.isnan(gaps)
        gaps, fillers = gaps[known], int(np.minimum(self.sizes, other.sizes)[known].sum())
        value = float(gaps.mean()) if len(gaps) else None
        if value is None or len(gaps) < intervals.MIN_ITEMS:
            return Difference(value, None, None, fillers, len(gaps), intervals.FEW_ITEMS)
        error = float(gaps.std(ddof=1) / np.sqrt(len(gaps)))
        found = intervals.t_difference(value, error, len(gaps) - 1, fillers, len(gaps))
        return replace(found, low=max(found.low or 0.0, -1.0), high=min(found.high or 0.0, 1.0))

    def mean(self, lowest: float, reason: str) -> Estimate:
        """For values from `lowest` to 1. Near either end the interval leans inwards."""
        known = ~np.isnan(self.values)
        if not known.any():
            return Estimate.undefined(reason)
        span, values = 1 - lowest, self.values[known]
        fillers = int(self.sizes[known].sum())
        found = intervals.share((values - lowest) / span, np.ones(len(values)), fillers)
        low, high = (
            None if end is None else lowest + span * end for end in (found.low, found.high)
        )
        return Estimate(float(values.mean()), low, high, fillers, len(values), found.reason)


@dataclass(frozen=True)
class WithinItem:
    """`chance` is the top-1 agreement of picking a filler at random."""

    correlations: ByItem
    hits: ByItem
    chance: float | None

    @property
    def spearman(self) -> Estimate:
        return self.correlations.mean(-1, "no item has fillers that differ in rating and in score")

    @property
    def top1(self) -> Estimate:
        return self.hits.mean(0, "no item has two fillers that are both rated and scored")


def within_item(target: Floats, scores: Floats, items: Integers) -> WithinItem:
    """On the fillers that have a target and a score, in items with two or more of them.

    A best-scored filler is a hit if no other has a higher target. Where several share the best
    score, the item counts for the share of them that are hits.
    """
    distinct, items = np.unique(items, return_inverse=True)
    known = ~np.isnan(target) & ~np.isnan(scores)
    target, scores, items = target[known], scores[known], items[known]
    sizes = np.bincount(items, minlength=len(distinct))

    def is_highest(values: Floats) -> Floats:
        highest = np.full(len(distinct), -np.inf)
        np.maximum.at(highest, items, values)
        return np.asarray(values == highest[items], dtype=float)

    def share_of_hits(picked: Floats) -> Floats:
        hits, picks = (np.bincount(items, one, len(distinct)) for one in (picked * top, picked))
        found: Floats = hits / np.where(sizes >= 2, picks, np.nan)
        return found

    top = is_highest(target)
    at_random = share_of_hits(np.ones(len(items)))[sizes >= 2]
    return WithinItem(
        ByItem(spearman_by_group(items, len(distinct), target, scores), sizes),
        ByItem(share_of_hits(is_highest(scores)), sizes),
        float(at_random.mean()) if len(at_random) else None,
    )


def pair_accuracy(values: Floats, better: Integers, worse: Integers) -> Estimate:
    """The share of pairs, given as rows of `values`, whose better filler has the higher value.

    A tie is a miss. A pair that lacks a value is left out.
    """
    gaps = values[better] - values[worse]
    hits = (gaps[~np.isnan(gaps)] > 0).astype(float)
    if not len(hits):
        return Estimate.undefined("no pair has a value for both of its sentences")
    return intervals.share(hits, np.ones(len(hits)), 2 * len(hits))


def verdicts(values: Floats, scale: RatingScale = FIVE_POINTS) -> Floats:
    """Each value's verdict as its position in the order of `Verdict`; NaN stays NaN."""
    implausible_up_to, plausible_from = scale.bands
    found = (values > implausible_up_to).astype(float) + (values >= plausible_from)
    return np.where(np.isnan(values), np.nan, found)


def confusion(people: Floats, model: Floats) -> Integers:
    """From two arrays of `verdicts`: a row for each of people's, and a column for the model's."""
    cells = 3 * people + model
    return np.bincount(cells[~np.isnan(cells)].astype(int), minlength=9).reshape(3, 3)


def verdict_accuracy(people: Floats, model: Floats, items: Integers) -> Estimate:
    known = ~np.isnan(people + model)
    _, numbers = np.unique(items[known], return_inverse=True)
    right = np.bincount(numbers, people[known] == model[known]).astype(float)
    return intervals.share(right, np.bincount(numbers).astype(float), int(known.sum()))
