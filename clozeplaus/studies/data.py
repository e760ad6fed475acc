"""A study as pandas frames, for comparing, reporting and exporting."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from clozeplaus.items import Item
from clozeplaus.store import snapshots
from clozeplaus.store.records import HOLDING, StoredItem, Study
from clozeplaus.studies import manage

UNFINISHED = "item left unfinished"

_RATING_COLUMNS = ["filler_id", "item_id", "rater", "rating", "blind", "excluded", "reason"]


@dataclass(frozen=True)
class StudyData:
    """One moment of a study. Check items are in `checks` and `assignments` alone.

    - `items`: by `item_id`. Each `Item.id` is unique here: shared ids get `~1`, `~2`.
    - `fillers`: filler_id, item_id, item (that id), filler, kind, gold (NaN without one).
    - `ratings`: filler_id, item_id, rater, rating, blind, excluded, reason, time, seconds.
      Results leave out the `excluded` ones: all of an excluded rater's, and those of an item
      that its rater skipped or abandoned, whose place went to somebody else.
    - `scores`: filler_id, model, version, raw, score; at most one for a filler and model.
    - `raters`: rater, exclusion_reason (missing unless excluded).
    - `checks`: ratings of check items, with the known answer as gold.
    - `assignments`: rater, item_id, state, is_check.
    """

    study: Study
    items: dict[int, Item]
    fillers: pd.DataFrame
    ratings: pd.DataFrame
    scores: pd.DataFrame
    raters: pd.DataFrame
    checks: pd.DataFrame
    assignments: pd.DataFrame
    check_items: int


def load(study: str, *, with_scores: bool = True) -> StudyData:
    found = manage.find(study)
    snapshot = snapshots.take(found.id, with_scores=with_scores)
    check_ids = [one.id for one in snapshot.items if one.is_check]
    labels = unique_ids(snapshot.items)
    fillers = _fillers(snapshot.items, labels)
    ratings = _ratings(snapshot, fillers)
    of_checks = ratings["item_id"].isin(check_ids)
    assignments = snapshot.assignments.merge(snapshot.raters, on="rater_id")
    assignments["is_check"] = assignments["item_id"].isin(check_ids)
    return StudyData(
        study=found,
        items={
            one.id: one.item
            if one.item.id == labels[one.id]
            else replace(one.item, id=labels[one.id])
            for one in snapshot.items
            if not one.is_check
        },
        fillers=fillers[~fillers["item_id"].isin(check_ids)].reset_index(drop=True),
        ratings=ratings.loc[~of_checks, [*_RATING_COLUMNS, "time", "seconds"]].reset_index(
            drop=True
        ),
        scores=snapshot.scores,
        raters=snapshot.raters[["rater", "exclusion_reason"]],
        checks=ratings.loc[of_checks, [*_RATING_COLUMNS, "gold"]].reset_index(drop=True),
        assignments=assignments[["rater", "item_id", "state", "is_check"]],
        check_items=len(check_ids),
    )


def unique_ids(stored: Sequence[StoredItem]) -> dict[int, str]:
    """By `item_id`, the id from its file, numbered where items share it. Checks count apart."""
    uses = Counter((one.is_check, one.item.id) for one in stored)
    numbers: Counter[tuple[bool, str]] = Counter()
    labels = {}
    for one in stored:
        key, label = (one.is_check, one.item.id), one.item.id
        while uses[key] > 1 and (one.is_check, label) in uses:
            numbers[key] += 1
            label = f"{one.item.id}~{numbers[key]}"
        labels[one.id] = label
    return labels


def _fillers(stored: Sequence[StoredItem], labels: dict[int, str]) -> pd.DataFrame:
    types = {
        "filler_id": int,
        "item_id": int,
        "item": str,
        "filler": str,
        "kind": str,
        "gold": float,
    }
    rows = [
        (filler_id, one.id, labels[one.id], text, one.item.kind, gold)
        for one in stored
        for filler_id, text, gold in zip(
            one.filler_ids,
            one.item.fillers,
            one.item.gold or [np.nan] * len(one.filler_ids),
            strict=True,
        )
    ]
    return pd.DataFrame(rows, columns=list(types)).astype(types)


def _ratings(snapshot: snapshots.Snapshot, fillers: pd.DataFrame) -> pd.DataFrame:
    ratings = (
        snapshot.ratings.merge(fillers[["filler_id", "item_id", "gold"]], on="filler_id")
        .merge(snapshot.raters, on="rater_id")
        .merge(snapshot.assignments, on=["rater_id", "item_id"])
        .sort_values(["item_id", "filler_id", "rater_id"])
    )
    of_item = np.where(ratings["state"].isin(HOLDING), "", UNFINISHED)
    reason = ratings["exclusion_reason"].fillna(pd.Series(of_item, index=ratings.index, dtype=str))
    return ratings.assign(reason=reason, excluded=reason != "")
