"""Every figure of a report, from a study's data."""

from functools import cached_property

import numpy as np
import pandas as pd

from clozeplaus import scoring
from clozeplaus.analysis import (
    agreement,
    leave_one_out,
    ratings,
    reliability,
    verdicts,
    within_item,
)
from clozeplaus.analysis.correlation import Floats
from clozeplaus.analysis.intervals import MIN_ITEMS, Difference, Estimate, with_holm
from clozeplaus.models.seen import Overlap
from clozeplaus.report import model_scores, selection
from clozeplaus.report.selection import Filters
from clozeplaus.results import ENSEMBLE
from clozeplaus.studies.data import StudyData

# The raters, where they are listed beside the models.
RATERS = "mean rating"


class Report:
    """A study's figures under `filters`. Each is computed when it is first read.

    - `ratings`: the rows of `data.ratings` that count, and `left_out` those that do not.
    - `fillers`: the chosen rows of `data.fillers`, with ratings (their number), mean and sd.
      `tallies`, `target` and each model's `scores` go by its rows.
    - `target`: what correlations are taken with: the mean rating, or the mean z-score.
    - `raters`: their names, as `leave_one_out` numbers them.
    """

    def __init__(
        self, data: StudyData, filters: Filters | None = None, *, z_scores: bool = False
    ) -> None:
        self.data, self.filters, self.z_scores = data, filters or Filters(), z_scores
        self.study, self.scale, self.items = data.study.name, data.study.scale, data.items
        fillers = selection.fillers(data, self.filters).reset_index(drop=True)
        filler_ids, self.item_ids = pd.Index(fillers["filler_id"]), fillers["item_id"].to_numpy()

        chosen = selection.of_raters(
            data, self.filters, _with_z(data) if z_scores else data.ratings
        )
        chosen = chosen[chosen["filler_id"].isin(filler_ids)]
        chosen = chosen[chosen["blind"]] if self.filters.blind_only else chosen
        self.ratings, self.left_out = chosen[~chosen["excluded"]], chosen[chosen["excluded"]]
        rows = filler_ids.get_indexer(pd.Index(self.ratings["filler_id"]))
        numbers, names = pd.factorize(self.ratings["rater"], sort=True)
        self.raters: tuple[str, ...] = tuple(names)

        raw, self._compared = (
            ratings.Ratings(numbers, rows, self.ratings[column].to_numpy(float), self.item_ids)
            for column in ("rating", "z" if z_scores else "rating")
        )
        self.fillers = fillers.assign(ratings=raw.counts(), mean=raw.means(), sd=raw.deviations())
        self.rated = self.fillers[self.fillers["ratings"] > 0]
        self.target = self._compared.means()
        self.tallies = reliability.tally(
            rows, len(fillers), self.ratings["rating"].to_numpy(), self.scale.points
        )
        self.scores = model_scores.by_model(data.scores, filler_ids)
        self.values = {name: one.values for name, one in self.scores.items()}

    @property
    def not_blind(self) -> int:
        return int((~self.ratings["blind"]).sum())

    @property
    def wants_ratings(self) -> bool:
        """Whether the ratings are too few, or too alike, for a correlation with an interval."""
        return self.rated["item_id"].nunique() < MIN_ITEMS or self.rated["mean"].nunique() == 1

    @property
    def models(self) -> list[str]:
        """Those that scored a rated filler, the best first."""
        return [name for name, one in self.agreement.estimates.items() if one.n]

    @property
    def best(self) -> str | None:
        return next(iter(self.models), None)

    @cached_property
    def agreement(self) -> agreement.Agreement:
        return agreement.compare(self.target, self.values, self.item_ids)

    @cached_property
    def within_item(self) -> dict[str, within_item.WithinItem]:
        return {
            name: within_item.measure(self.target, values, self.item_ids)
            for name, values in self.values.items()
        }

    @cached_property
    def top1_differences(self) -> dict[tuple[str, str], Difference]:
        """For the pairs of `agreement.differences`."""
        hits = {name: one.hits for name, one in self.within_item.items()}
        return with_holm({(a, b): hits[a].less(hits[b]) for a, b in self.agreement.differences})

    @cached_property
    def accuracy(self) -> dict[str, Estimate]:
        """Of the models that give verdicts."""
        return {
            name: verdicts.accuracy_estimate(self._verdicts, one.verdicts, self.item_ids)
            for name, one in self.scores.items()
            if one.verdicts is not None
        }

    def confusion(self, model: str) -> verdicts.Confusion | None:
        own = self.scores[model].verdicts
        return None if own is None else verdicts.confusion_of_positions(self._verdicts, own)

    @cached_property
    def alpha(self) -> Estimate:
        return reliability.ordinal_alpha(self.tallies, self.item_ids)

    @cached_property
    def ceiling(self) -> reliability.Ceiling:
        return reliability.noise_ceiling(self._compared)

    @cached_property
    def leave_one_out(self) -> leave_one_out.LeaveOneOut:
        ranking = [name for name, one in self.agreement.estimates.items() if one.value is not None]
        return leave_one_out.measure(self._compared, {name: self.values[name] for name in ranking})

    @cached_property
    def gold(self) -> dict[str, Estimate]:
        """Raters and models against the gold scores.

        On the rated fillers, so that all face the same test; on all of them until one is rated.
        """
        gold, compared = self.fillers["gold"].to_numpy(), self.values
        if np.isnan(gold).all():
            return {}
        if not np.isnan(gold + self.target).all():
            gold = np.where(np.isnan(self.target), np.nan, gold)
            compared = {RATERS: self.target, **compared}
        return agreement.compare(gold, compared, self.item_ids).estimates

    @cached_property
    def overlap(self) -> dict[str, Overlap]:
        """By model, which of the report's items it was trained or calibrated on."""
        own = [name for name, one in self.scores.items() if not one.uploaded]
        members = [name for name in own if name != ENSEMBLE]
        items = [self.items[item_id] for item_id in pd.unique(self.item_ids)]
        found = scoring.overlap(items, members or own)
        if found and ENSEMBLE in own:
            training = {at for one in found.values() for at in one.training}
            calibration = {at for one in found.values() for at in one.calibration}
            found = {ENSEMBLE: Overlap(tuple(training), tuple(calibration)), **found}
        return {name: one for name, one in found.items() if name in own}

    @cached_property
    def _verdicts(self) -> Floats:
        return verdicts.positions(self.fillers["mean"].to_numpy(), self.scale.bands)


def _with_z(data: StudyData) -> pd.DataFrame:
    """From all of a rater's ratings that count, so that a filter does not move their z-scores."""
    counted = data.ratings[~data.ratings["excluded"]]
    found = ratings.z_scores(pd.factorize(counted["rater"])[0], counted["rating"].to_numpy(float))
    return data.ratings.assign(z=pd.Series(found, index=counted.index))
