"""Each model's stored scores, lined up with a report's fillers."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from clozeplaus.analysis import correlation, verdicts
from clozeplaus.analysis.correlation import Floats
from clozeplaus.results import ENSEMBLE


@dataclass(frozen=True)
class ModelScores:
    """The arrays have a value for each filler, or NaN.

    `shown` is the 1-5 score, or the raw value of a model that has no `verdicts`. It is rounded, and
    `merged` is the share of the distinct values that rounding lost.
    """

    shown: Floats
    verdicts: Floats | None
    lower_is_better: bool
    uploaded: bool
    versions: list[str]
    merged: float

    @property
    def values(self) -> Floats:
        """What fillers are ranked by: higher is more plausible."""
        return -self.shown if self.lower_is_better else self.shown


def by_model(stored: pd.DataFrame, filler_ids: pd.Index) -> dict[str, ModelScores]:
    """The ensemble comes first."""
    stored = stored.assign(row=filler_ids.get_indexer(pd.Index(stored["filler_id"])))
    found = {str(name): own for name, own in stored[stored["row"] >= 0].groupby("model")}
    names = sorted(found, key=lambda name: name != ENSEMBLE)
    return {name: _lined_up(found[name], len(filler_ids)) for name in names}


def _lined_up(own: pd.DataFrame, size: int) -> ModelScores:
    has_verdicts = bool(own["score"].notna().all())
    lower_is_better = not has_verdicts and bool(own["lower_is_better"].all())
    exact = np.full(size, np.nan)
    exact[own["row"].to_numpy()] = own["value"].to_numpy() * (-1 if lower_is_better else 1)
    shown = (
        exact.round(correlation.SCORE_DECIMALS) if has_verdicts else correlation.round_raw(exact)
    )
    return ModelScores(
        shown,
        verdicts.positions(exact) if has_verdicts else None,
        lower_is_better,
        bool(own["uploaded"].any()),
        sorted(own["version"].unique()),
        1 - pd.Series(shown).nunique() / pd.Series(exact).nunique(),
    )
