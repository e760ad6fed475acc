"""A share that is counted over items, with Wilson's (1927) score interval."""

import numpy as np

from clozeplaus.analysis.correlation import Floats
from clozeplaus.analysis.estimate import FEW_ITEMS, MIN_ITEMS, Estimate, t_quantile


def estimate(hits: Floats, trials: Floats, fillers: int) -> Estimate:
    """The share of hits among trials, from their numbers in each item. Hits may be fractions.

    Trials of one item are not independent, so the interval is for the number of independent
    trials that would vary as much as these items do (Korn and Graubard, 1998).
    """
    items, total = len(trials), float(trials.sum())
    if not items:
        return Estimate(None, None, None, 0, 0, "no filler is both rated and scored")
    share = float(hits.sum() / total)
    if items < MIN_ITEMS:
        return Estimate(share, None, None, fillers, items, FEW_ITEMS)
    variance = ((hits - share * trials) ** 2).sum() / total**2 * items / (items - 1)
    independent = share * (1 - share) / variance if variance > 1e-15 else items
    return Estimate(share, *wilson(share, independent, t_quantile(items - 1)), fillers, items)


def wilson(share: float, trials: float, quantile: float) -> tuple[float, float]:
    pull = quantile**2 / trials
    middle = (share + pull / 2) / (1 + pull)
    reach = np.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    return float(np.clip(middle - reach, 0, share)), float(np.clip(middle + reach, share, 1))
