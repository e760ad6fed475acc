"""A study's ratings and scores, lined up by filler, and the figures that rest on all of them."""

from dataclasses import astuple, dataclass, replace
from functools import cached_property, partial
from typing import TypeVar

import numpy as np
import pandas as pd

from clozeplaus import scoring
from clozeplaus.analysis import agreement, by_item, correlation, leave_one_out, noise, ratings
from clozeplaus.analysis.correlation import Floats, Integers, Mask
from clozeplaus.analysis.intervals import MIN_ITEMS, Difference, Estimate, with_holm
from clozeplaus.models.seen import Overlap
from clozeplaus.models.table import BUILT_IN
from clozeplaus.report import selection
from clozeplaus.report.selection import Filters
from clozeplaus.results import ENSEMBLE
from clozeplaus.studies.data import StudyData

# The raters, where they are measured against the gold scores.
RATERS = "mean rating"

# Sets of items share a sentence now and then: 4 of CLAIRE's 500 dev items are in its train split.
_FEW_SEEN = 0.1

_Value = TypeVar("_Value")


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

    def without(self, rows: Mask) -> "ModelScores":
        verdicts = None if self.verdicts is None else np.where(rows, np.nan, self.verdicts)
        return replace(self, shown=np.where(rows, np.nan, self.shown), verdicts=verdicts)


class Report:
    """A study's figures under `filters`. Each is computed when it is first read.

    - `ratings`: the rows of `data.ratings` that count, and `left_out` those that do not.
    - `fillers`: the chosen rows of `data.fillers`, with ratings (their number), mean and sd.
      `given`, `tallies`, `target` and each model's `scores` go by its rows.
      `rated` are the ones with a mean.
    - `from_means`: no rating counts in the whole study, so its gold scores serve as the means.
    - `target`: what correlations are taken with: the mean rating, or the mean z-score.
    - `ensemble_is`: the member that the ensemble's scores all equal. The ensemble is then left
      out, as it is no second model.
    - `withheld`: by model, the rows of the few items that it was trained on. Their scores are left
      out. A model that was trained on more is `in_sample`: it keeps them, and cannot lead.
    - `raters`: their names, as `leave_one_out` numbers them.
    """

    def __init__(
        self, data: StudyData, filters: Filters | None = None, *, z_scores: bool = False
    ) -> None:
        self.data, self.filters, self.simulated = data, filters or Filters(), data.study.simulated
        self.from_means = bool(data.ratings["excluded"].all() and data.fillers["gold"].count())
        self.z_scores = z_scores = z_scores and not self.from_means
        self.study, self.scale, self.items = data.study.name, data.study.scale, data.items
        fillers = selection.fillers(data, self.filters).reset_index(drop=True)
        filler_ids, self.item_ids = pd.Index(fillers["filler_id"]), fillers["item_id"].to_numpy()

        chosen = selection.of_raters(
            data, self.filters, _with_z(data) if z_scores else data.ratings
        )
        chosen = chosen[chosen["filler_id"].isin(filler_ids)]
        chosen = chosen[chosen["blind"]] if self.filters.blind_only else chosen
        if self.from_means:
            self.filters = replace(self.filters, blind_only=False, answers={})
        self.ratings, self.left_out = chosen[~chosen["excluded"]], chosen[chosen["excluded"]]
        rows = filler_ids.get_indexer(pd.Index(self.ratings["filler_id"]))
        numbers, names = pd.factorize(self.ratings["rater"], sort=True)
        self.raters: tuple[str, ...] = tuple(names)

        self.given, self._compared = (
            ratings.Ratings(numbers, rows, self.ratings[column].to_numpy(float), self.item_ids)
            for column in ("rating", "z" if z_scores else "rating")
        )
        means = fillers["gold"].to_numpy() if self.from_means else self.given.means()
        self.fillers = fillers.assign(
            ratings=self.given.counts(), mean=means, sd=self.given.deviations()
        )
        self.rated = self.fillers.dropna(subset="mean")
        self.target = self._compared.means() if z_scores else means
        self.tallies = self.given.tallies(self.scale.points)
        self.scores = _by_model(data.scores, filler_ids)
        self.ensemble_is = _sole_member(self.scores)
        if self.ensemble_is:
            del self.scores[ENSEMBLE]
        ids = pd.unique(self.item_ids)
        seen = {name: one.training for name, one in self.overlap.items() if one.training}
        self.in_sample = [name for name in seen if len(seen[name]) > _FEW_SEEN * len(ids)]
        self.withheld = {
            name: np.isin(self.item_ids, ids[list(places)])
            for name, places in seen.items()
            if name not in self.in_sample
        }
        self.scores |= {name: self.scores[name].without(own) for name, own in self.withheld.items()}
        self.values = {name: one.values for name, one in self.scores.items()}

    @property
    def not_blind(self) -> int:
        return int((~self.ratings["blind"]).sum())

    @property
    def wants_ratings(self) -> bool:
        """Whether the ratings are too few, or too alike, for a correlation with an interval."""
        return self.rated["item_id"].nunique() < MIN_ITEMS or self.rated["mean"].nunique() == 1

    @cached_property
    def models(self) -> list[str]:
        """Those that scored a rated filler, or a pair if nothing is rated. The best is first."""
        if self.rated.empty:
            found = {name: self.pair_accuracy(one) for name, one in self.values.items()}
            scored = [name for name, one in found.items() if one.n]
            return sorted(scored, key=lambda name: -(found[name].value or 0))
        return [name for name, one in self.agreement.estimates.items() if one.n]

    @property
    def compared(self) -> pd.DataFrame:
        """The rated fillers, or all of them where only pairs can be compared."""
        return self.fillers if self.rated.empty and self.models else self.rated

    @property
    def best(self) -> str | None:
        """None while nothing is rated."""
        return self.models[0] if self.models and len(self.rated) else None

    def closer_look(self, asked: str | None) -> str | None:
        """The model that was asked for, or else the best."""
        if asked is None or self.best is None:
            return self.best
        member = self.ensemble_is if asked.lower() == ENSEMBLE else None
        return member or selection.known("model", [asked], self.models)[0]

    @property
    def has_correlation(self) -> bool:
        return any(one.value is not None for one in self.agreement.estimates.values())

    @property
    def baselines(self) -> list[str]:
        """The paper's systems, but for one that leads; none in a study that has nothing else."""
        found = [
            name
            for name, one in self.scores.items()
            if name in BUILT_IN and not name.startswith("tuned-") and not one.uploaded
        ]
        has_others = bool(set(self.scores) - {ENSEMBLE, *found})
        return [name for name in found if has_others and name not in self.models[:1]]

    @property
    def people(self) -> str:
        """The raters, where they are listed beside the models."""
        return "simulated raters" if self.simulated else "people"

    def with_ensemble(self, by_model: dict[str, _Value]) -> dict[str, _Value]:
        """For programs, which look up the ensemble by name even where it is one member."""
        member = self.ensemble_is
        return by_model | {ENSEMBLE: by_model[member]} if member in by_model else by_model

    def label(self, model: str) -> str:
        return f"{model} (in-sample)" if model in self.in_sample else model

    @cached_property
    def agreement(self) -> agreement.Agreement:
        return agreement.compare(self.target, self.values, self.item_ids, self.in_sample)

    @cached_property
    def within_item(self) -> dict[str, by_item.WithinItem]:
        return {
            name: by_item.within_item(self.target, values, self.item_ids)
            for name, values in self.values.items()
        }

    @cached_property
    def top1_differences(self) -> dict[tuple[str, str], Difference]:
        """For the pairs of `agreement.differences`."""
        hits = {name: one.hits for name, one in self.within_item.items()}
        return with_holm({(a, b): hits[a].less(hits[b]) for a, b in self.agreement.differences})

    @cached_property
    def pairs(self) -> selection.Pairs | None:
        columns = selection.columns(self.data).loc[self.fillers["filler_id"]]
        return selection.pairs(columns, self.item_ids, self.target)

    def pair_accuracy(self, values: Floats) -> Estimate:
        if self.pairs is None:
            return Estimate.undefined("the study has no pairs of a better and a worse sentence")
        return by_item.pair_accuracy(values, self.pairs.better, self.pairs.worse)

    def confusion(self, model: str) -> Integers | None:
        own = self.scores[model].verdicts
        return None if own is None else by_item.confusion(self.human_verdicts, own)

    @cached_property
    def alpha(self) -> Estimate:
        return ratings.ordinal_alpha(self.tallies, self.item_ids)

    @cached_property
    def ceiling(self) -> noise.Ceiling:
        return noise.ceiling(self._compared)

    @cached_property
    def plan(self) -> noise.Plan | None:
        return noise.plan(self.agreement, self.ceiling, self.rated["ratings"].to_numpy())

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
        if not self.from_means and not np.isnan(gold + self.target).all():
            gold = np.where(np.isnan(self.target), np.nan, gold)
            compared = {RATERS: self.target, **compared}
        return agreement.compare(gold, compared, self.item_ids, self.in_sample).estimates

    @cached_property
    def overlap(self) -> dict[str, Overlap]:
        """By model, which of the report's items it was trained or calibrated on."""
        own = [name for name, one in self.scores.items() if not one.uploaded]
        members = [name for name in own if name != ENSEMBLE]
        items = [self.items[item_id] for item_id in pd.unique(self.item_ids)]
        found = scoring.overlap(items, members or own)
        blended = [one for name, one in found.items() if not scoring.is_learnt(name)]
        if blended and ENSEMBLE in own:
            uses = zip(*map(astuple, blended), strict=True)
            found = {ENSEMBLE: Overlap(*(tuple(set().union(*use)) for use in uses)), **found}
        return {name: one for name, one in found.items() if name in own}

    @cached_property
    def human_verdicts(self) -> Floats:
        """As positions in the order of `Verdict`."""
        return by_item.verdicts(self.fillers["mean"].to_numpy(), self.scale)


def _with_z(data: StudyData) -> pd.DataFrame:
    """From all of a rater's ratings that count, so that a filter does not move their z-scores."""
    counted = data.ratings[~data.ratings["excluded"]]
    found = ratings.z_scores(pd.factorize(counted["rater"])[0], counted["rating"].to_numpy(float))
    return data.ratings.assign(z=pd.Series(found, index=counted.index))


def _by_model(stored: pd.DataFrame, filler_ids: pd.Index) -> dict[str, ModelScores]:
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
        by_item.verdicts(exact) if has_verdicts else None,
        lower_is_better,
        bool(own["uploaded"].any()),
        sorted(own["version"].unique()),
        1 - pd.Series(shown).nunique() / pd.Series(exact).nunique(),
    )


def _sole_member(scores: dict[str, ModelScores]) -> str | None:
    if ENSEMBLE not in scores:
        return None
    members = (name for name, one in scores.items() if name != ENSEMBLE and not one.uploaded)
    blend, last_digit = scores[ENSEMBLE].shown, 1.5 * 10.0**-correlation.SCORE_DECIMALS
    same = partial(np.allclose, blend, rtol=0, atol=last_digit, equal_nan=True)
    return next((name for name in members if same(scores[name].shown)), None)
