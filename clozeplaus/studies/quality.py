"""How carefully each rater works, and what is recorded of each."""

import pandas as pd

from clozeplaus.analysis.correlation import spearman_by_group
from clozeplaus.rating_scale import RatingScale
from clozeplaus.store import rater_tallies, snapshots
from clozeplaus.store.records import Study

# A rater is pointed out for their habits only with this many ratings to go by.
ENOUGH_RATINGS = 10
CONSTANT_SHARE = 0.9
QUICK_SECONDS_A_FILLER = 1.0
LOW_AGREEMENT = 0.1

_COUNTS = ["items", "skipped", "ratings", "checks", "failed_checks", "skipped_checks"]
_COLUMNS = [
    *("rater", "items", "skipped", "ratings", "checks", "failed_checks", "seconds_per_item"),
    *("commonest_share", "agreement", "concerns", "exclusion_reason"),
    *("skipped_checks", "consented", "completed", "exclusion_category"),
]


def by_rater(study: Study) -> pd.DataFrame:
    """A row for each rater, with NaN where there is nothing to go by.

    `seconds_per_item` is the median over finished items. `commonest_share` is the share of their
    most frequent rating. `agreement` is Spearman's correlation with the mean of the others.
    `completed` says whether they have earned the completion code.
    """
    tallies = rater_tallies.of_study(
        study.id, check_tolerance=check_tolerance(study.scale), quick_seconds=QUICK_SECONDS_A_FILLER
    )
    table = tallies.raters.set_index("rater_id")
    for part in (tallies.work, tallies.checks, tallies.seconds):
        table = table.join(part.set_index("rater_id"))
    sums = tallies.ratings.groupby("rater_id")[["count", "timed", "quick"]].sum()
    by_value = tallies.ratings.groupby(["rater_id", "value"])["count"].sum()
    table = table.join(
        sums.assign(
            commonest_share=by_value.groupby("rater_id").max() / sums["count"],
            agreement=_agreement(tallies.ratings),
        ).rename(columns={"count": "ratings"})
    )
    table[_COUNTS] = table[_COUNTS].fillna(0).astype(int)
    table = table.assign(concerns=_concerns(table), completed=table["completed_at"].notna())
    return table[_COLUMNS].reset_index(drop=True)


def check_tolerance(scale: RatingScale) -> float:
    """How far from the known answer a check may be rated: 1 point on 1-5, 1.5 on 1-7."""
    span = scale.high - scale.low
    return max(span / 4, 1.0) if span > 2 else 0.5


def participants(study: Study) -> pd.DataFrame:
    """A row for each rater: their consent with its time and wording, their ids, their answers."""
    with snapshots.opened(study.id) as snapshot:
        people, answers = snapshot.rater_frame().loc[:, "rater":"completed_at"], snapshot.answers()
    named = {name + " (answer)" * (name in people): given for name, given in answers.items()}
    return people.join(pd.DataFrame(named, index=people.index)).reset_index(drop=True)


def comments(study: Study) -> pd.DataFrame:
    return rater_tallies.flagged(study.id)


def changes(study: Study) -> pd.DataFrame:
    return rater_tallies.changes(study.id)


def _agreement(ratings: pd.DataFrame) -> "pd.Series[float]":
    """Spearman's correlation for each rater, from rows that stand for `count` ratings each."""
    pairs = ratings[ratings["others"] > 0]
    groups, rater_ids = pd.factorize(pairs["rater_id"])
    own, others = pairs["value"].to_numpy(float), (pairs["others_sum"] / pairs["others"]).to_numpy()
    if pairs.empty:
        return pd.Series(dtype=float)
    found = spearman_by_group(groups, len(rater_ids), own, others, pairs["count"].to_numpy())
    return pd.Series(found, rater_ids)


def _concerns(table: pd.DataFrame) -> list[str]:
    enough = table["ratings"] >= ENOUGH_RATINGS
    signs = pd.DataFrame(
        {
            "failed a check": table["failed_checks"] > 0,
            "skipped a check": table["skipped_checks"] > 0,
            "skipped most items": table["skipped"] > table["items"].clip(lower=1),
            "constant answers": enough & (table["commonest_share"] >= CONSTANT_SHARE),
            "very quick": enough & (2 * table["quick"] > table["timed"]),
            "low agreement": enough & (table["agreement"] < LOW_AGREEMENT),
        }
    )
    return [", ".join(signs.columns[row]) for row in signs.to_numpy()]
