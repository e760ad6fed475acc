"""How far a study is, and how carefully each rater works."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from clozeplaus.analysis import yardstick
from clozeplaus.store.records import AssignmentState
from clozeplaus.studies.data import StudyData

CHECK_TOLERANCE = 1.0
# A rater is pointed out for their habits only with this many ratings to go by.
ENOUGH_RATINGS = 10
CONSTANT_SHARE = 0.9
QUICK_SECONDS_A_FILLER = 1.0
LOW_AGREEMENT = 0.1


@dataclass(frozen=True)
class Completion:
    """`filled` of the study's `places` are taken by finished work; `complete` items lack none."""

    items: int
    complete: int
    places: int
    filled: int
    raters: int
    ratings: int


def completion(study: StudyData) -> Completion:
    wanted, done = study.study.raters_per_item, raters_by_item(study)
    counted = study.ratings[~study.ratings["excluded"]]
    return Completion(
        items=len(study.items),
        complete=int((done >= wanted).sum()),
        places=len(study.items) * wanted,
        filled=int(done.clip(upper=wanted).sum()),
        raters=counted["rater"].nunique(),
        ratings=len(counted),
    )


def raters_by_item(study: StudyData) -> "pd.Series[int]":
    """How many raters, not counting the excluded, have finished each item."""
    counting = study.raters.loc[study.raters["exclusion_reason"].isna(), "rater"]
    done = _work(study, AssignmentState.DONE)
    counts = done.loc[done["rater"].isin(counting), "item_id"].value_counts()
    return counts.reindex(list(study.items), fill_value=0)


def by_rater(study: StudyData) -> pd.DataFrame:
    """A row for each rater, with NaN where there is nothing to go by.

    `seconds_per_item` is the median over finished items. `commonest_share` is the share of their
    most frequent rating. `agreement` is Spearman's correlation with the mean of the others.
    """
    given = study.ratings.groupby("rater")["rating"]
    timed = study.ratings.merge(_work(study, AssignmentState.DONE)).groupby(["rater", "item_id"])[
        "seconds"
    ]
    misses = (study.checks["rating"] - study.checks["gold"]).abs() > CHECK_TOLERANCE
    checks = study.checks.assign(missed=misses).merge(
        _work(study, AssignmentState.DONE, checks=True)
    )
    failed = checks.groupby(["rater", "item_id"])["missed"].any().groupby("rater")
    table = pd.DataFrame(index=pd.Index(study.raters["rater"]))
    counts: dict[str, pd.Series[Any]] = {
        "items": _work(study, AssignmentState.DONE)["rater"].value_counts(),
        "skipped": _work(study, AssignmentState.SKIPPED)["rater"].value_counts(),
        "ratings": given.size(),
        "checks": failed.size(),
        "failed_checks": failed.sum(),
    }
    for name, values in counts.items():
        table[name] = values.reindex(table.index, fill_value=0)
    table["seconds_per_item"] = timed.sum(min_count=1).groupby("rater").median()
    table["commonest_share"] = given.value_counts(normalize=True).groupby("rater").max()
    table["agreement"] = _agreement(study)
    table["concerns"] = _concerns(table, study.ratings.groupby("rater")["seconds"].median())
    return table.reset_index().merge(study.raters)


def _work(study: StudyData, state: AssignmentState, *, checks: bool = False) -> pd.DataFrame:
    work = study.assignments
    return work.loc[(work["state"] == state) & (work["is_check"] == checks), ["rater", "item_id"]]


def _agreement(study: StudyData) -> "pd.Series[float]":
    """The others are those who count; an excluded rater is set against them too."""
    counted = study.ratings[~study.ratings["excluded"]]
    found = _against_the_rest(counted)
    for rater in study.raters.dropna()["rater"]:
        own = study.ratings[study.ratings["rater"] == rater]
        others = counted[counted["filler_id"].isin(own["filler_id"])]
        found[rater] = _against_the_rest(pd.concat([own, others])).get(rater)
    return pd.Series(found, dtype=float)


def _against_the_rest(ratings: pd.DataFrame) -> dict[str, float | None]:
    if ratings.empty:
        return {}
    numbers, names = pd.factorize(ratings["rater"])
    fillers, _ = pd.factorize(ratings["filler_id"])
    seats = yardstick.measure(numbers, fillers, ratings["rating"].to_numpy(), {}).seats
    return {str(names[seat.rater]): seat.own for seat in seats}


def _concerns(table: pd.DataFrame, seconds_a_filler: "pd.Series[float]") -> list[str]:
    enough = table["ratings"] >= ENOUGH_RATINGS
    signs = {
        "failed a check": table["failed_checks"] > 0,
        "constant answers": enough & (table["commonest_share"] >= CONSTANT_SHARE),
        "very quick": enough & (seconds_a_filler.reindex(table.index) < QUICK_SECONDS_A_FILLER),
        "low agreement": enough & (table["agreement"] < LOW_AGREEMENT),
    }
    return [", ".join(sign for sign in signs if signs[sign][rater]) for rater in table.index]
