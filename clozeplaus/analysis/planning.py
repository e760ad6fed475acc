"""What more raters or more items would do to the best model's figure."""

import math
from dataclasses import dataclass

from clozeplaus.analysis.agreement import Agreement
from clozeplaus.analysis.correlation import Integers
from clozeplaus.analysis.intervals import Estimate
from clozeplaus.analysis.reliability import Ceiling

WANTED_CEILING = 0.95

_ROUND_MARGINS = (0.2, 0.1, 0.05, 0.02, 0.01, 0.005)
# A true gap is found four times in five when it is 2.8 standard errors wide; a margin is 1.96.
_FOR_POWER = (2.8 / 1.96) ** 2
_SMALLEST_GAP = 0.01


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
