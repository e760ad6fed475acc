"""Every figure of a report, from a study's data."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from clozeplaus.analysis import agreement, reliability, verdicts, yardstick
from clozeplaus.analysis.agreement import Agreement, Estimate
from clozeplaus.analysis.bootstrap import MIN_ITEMS
from clozeplaus.analysis.correlation import Floats, Integers
from clozeplaus.errors import InputError
from clozeplaus.items import Item
from clozeplaus.results import ENSEMBLE
from clozeplaus.store.keys import name_key
from clozeplaus.studies.data import StudyData

# The raters, where they are listed beside the models.
RATERS = "mean rating"


@dataclass(frozen=True)
class Filters:
    """Which ratings count. No `raters` or no `kinds` means all of them."""

    raters: tuple[str, ...] = ()
    kinds: tuple[str, ...] = ()
    blind_only: bool = False


@dataclass(frozen=True)
class Report:
    """A study's figures under `filters`.

    `fillers` has item_id, item, filler, kind, gold, ratings (their number) and mean; `tallies` and
    each model's `scores` go by its rows. The yardstick numbers raters as `raters` lists them.
    `gold` compares raters and models with the items' gold scores, if there are any.
    """

    study: str
    filters: Filters
    items: dict[int, Item]
    fillers: pd.DataFrame
    tallies: Integers
    scores: dict[str, Floats]
    versions: dict[str, list[str]]
    raters: tuple[str, ...]
    ratings: int
    not_blind: int
    excluded: int
    agreement: Agreement
    confusions: dict[str, verdicts.Confusion]
    alpha: reliability.Alpha
    yardstick: yardstick.Yardstick
    gold: dict[str, Estimate]

    @property
    def rated(self) -> pd.DataFrame:
        return self.fillers[self.fillers["ratings"] > 0]

    @property
    def wants_ratings(self) -> bool:
        """Whether the ratings are too few, or too alike, for a correlation with an interval."""
        return self.rated["item_id"].nunique() < MIN_ITEMS or self.rated["mean"].nunique() == 1

    @property
    def models(self) -> list[str]:
        """Those that scored a rated filler, the best first."""
        return [name for name, one in self.agreement.estimates.items() if one.n]


def build(data: StudyData, filters: Filters | None = None) -> Report:
    filters = filters or Filters()
    fillers = data.fillers
    if filters.kinds:
        fillers = fillers[fillers["kind"].isin(_known("kind", filters.kinds, kinds(data)))]
    positions = pd.Index(fillers["filler_id"])
    chosen = _chosen_ratings(data, filters, positions)
    ratings = chosen[~chosen["excluded"]]
    rows, values = (
        positions.get_indexer(pd.Index(ratings["filler_id"])),
        ratings["rating"].to_numpy(),
    )
    seats, names = pd.factorize(ratings["rater"], sort=True)

    tallies = reliability.tally(rows, len(fillers), values)
    counts = tallies.sum(axis=1)
    mean = tallies @ np.arange(1, 6) / np.where(counts, counts, np.nan)
    scores, versions = _scores(data.scores, positions)
    items = fillers["item_id"].to_numpy()
    compared = agreement.compare(mean, scores, items)
    contending = {name: scores[name] for name in compared.contenders}
    return Report(
        study=data.study.name,
        filters=filters,
        items=data.items,
        fillers=fillers.assign(ratings=counts, mean=mean).reset_index(drop=True),
        tallies=tallies,
        scores=scores,
        versions=versions,
        raters=tuple(names),
        ratings=len(ratings),
        not_blind=int((~ratings["blind"]).sum()),
        excluded=len(chosen) - len(ratings),
        agreement=compared,
        confusions={name: verdicts.confusion_of_scores(mean, one) for name, one in scores.items()},
        alpha=reliability.ordinal_alpha(tallies),
        yardstick=yardstick.measure(seats, rows, values, contending),
        gold=_against_gold(fillers["gold"].to_numpy(), mean, scores, items),
    )


def kinds(data: StudyData) -> list[str]:
    """The clarification kinds that the study's items have."""
    return sorted(kind for kind in data.fillers["kind"].unique() if kind)


def raters(data: StudyData) -> list[str]:
    """Those with a rating that counts."""
    return sorted(data.ratings.loc[~data.ratings["excluded"], "rater"].unique(), key=name_key)


def _chosen_ratings(data: StudyData, filters: Filters, positions: pd.Index) -> pd.DataFrame:
    keep = data.ratings["filler_id"].isin(positions)
    if filters.raters:
        keep &= data.ratings["rater"].isin(_known("rater", filters.raters, raters(data)))
    if filters.blind_only:
        keep &= data.ratings["blind"]
    return data.ratings[keep]


def _known(what: str, asked: Sequence[str], names: Sequence[str]) -> list[str]:
    by_key = {name_key(name): name for name in names}
    for name in asked:
        if name_key(name) not in by_key:
            remedy = f"Choose from: {', '.join(names[:20])}." if names else "Leave the filter out."
            raise InputError(f"No rating that counts goes with the {what} “{name}”. {remedy}")
    return [by_key[name_key(name)] for name in asked]


def _scores(
    stored: pd.DataFrame, positions: pd.Index
) -> tuple[dict[str, Floats], dict[str, list[str]]]:
    """By model, the ensemble first: each filler's score or NaN, and the versions behind them."""
    stored = stored.assign(row=positions.get_indexer(pd.Index(stored["filler_id"])))
    by_model = {str(name): own for name, own in stored[stored["row"] >= 0].groupby("model")}
    scores, versions = {}, {}
    for name in sorted(by_model, key=lambda name: name != ENSEMBLE):
        own = by_model[name]
        scores[name] = np.full(len(positions), np.nan)
        scores[name][own["row"].to_numpy()] = own["score"].to_numpy()
        versions[name] = sorted(own["version"].unique())
    return scores, versions


def _against_gold(
    gold: Floats, mean: Floats, scores: dict[str, Floats], items: Integers
) -> dict[str, Estimate]:
    """On the rated fillers, so that all face the same test; on all of them until one is rated."""
    rated_gold = np.where(np.isnan(mean), np.nan, gold)
    if not np.isnan(rated_gold).all():
        return agreement.compare(rated_gold, {RATERS: mean, **scores}, items).estimates
    return {} if np.isnan(gold).all() else agreement.compare(gold, scores, items).estimates
