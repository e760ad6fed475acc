"""A study as pandas frames, for comparing and reporting."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import pandas as pd

from clozeplaus.items import Item
from clozeplaus.store import snapshots
from clozeplaus.store.items import numbered
from clozeplaus.store.records import StoredItem, Study
from clozeplaus.store.scores import Role
from clozeplaus.store.wordings import Corrected
from clozeplaus.study_rules import StudyRules

_RATING_COLUMNS = ["filler_id", "item_id", "rater", "rating", "blind", "excluded", "reason"]
_WORD_COLUMNS = ["item_id", "rater", "typed", "word", "excluded"]
_PROVENANCE = ["time", "seconds", "category", "origin", "rules_version"]


@dataclass(frozen=True)
class StudyData:
    """One moment of a study. Check items are in `checks` alone.

    Ratings, gold scores and adjudicated values are on `study.scale`.

    - `items`: by `item_id`. Each `Item.id` is unique here: shared ids get `~1`, `~2`.
    - `fillers`: filler_id, item_id, item (that id), filler, kind, gold, retired, adjudicated,
      adjudication_note. Missing values are NaN.
    - `columns`: by `filler_id`, a column for each extra column of the items' files; "" if empty.
    - `ratings`: filler_id, item_id, rater, rating, blind, excluded, reason, time, seconds,
      category, origin, rules_version. Results leave out the `excluded` ones. A reason may name
      people: publish the category.
    - `scores`: the columns of `store.scores.of_study`; at most one for a filler and model.
    - `raters`: the columns of `Snapshot.rater_frame`; missing where they do not apply.
    - `answers`: by rater, a column for each of the lead's questions; "" without an answer.
    - `own_words`: item_id, rater, typed, word (with spellings merged), excluded.
    - `checks`: ratings of check items, with the known answer as gold.
    - `rules`: by `rules_version`.
    - `retired_items`: how many the lead has retired.
    - `corrected`: how many items were corrected after they had been rated.
    - `set_aside`: how many ratings corrections have set aside.
    """

    study: Study
    items: dict[int, Item]
    fillers: pd.DataFrame
    columns: pd.DataFrame
    ratings: pd.DataFrame
    scores: pd.DataFrame
    raters: pd.DataFrame
    answers: pd.DataFrame
    own_words: pd.DataFrame
    checks: pd.DataFrame
    retired_items: int
    corrected: Corrected
    set_aside: int
    rules: dict[int, StudyRules]
    model_roles: dict[str, Role]


def load(study: Study, *, with_scores: bool = True) -> StudyData:
    """Retired items, and the earlier wordings of corrected ones, are left out."""
    with snapshots.opened(study.id) as snapshot:
        stored, people = snapshot.items(with_checks=True), snapshot.rater_frame()
        labels = numbered(snapshot.item_ids())
        kept = [one for one in stored if not one.retired]
        real = [one for one in kept if not one.is_check]
        items = {one.id: _labelled(one.item, labels[one.id]) for one in real}
        fillers = _fillers(kept, labels).merge(snapshot.adjudication_frame(), how="left")
        given, scores = snapshot.rating_frame(), snapshot.score_frame(empty=not with_scores)
        ratings = _ratings(given.join(people["rater"], on="rater_id"), fillers)
        of_checks = ~ratings["item_id"].isin(items)
        fillers = _rows(fillers, fillers["item_id"].isin(items))
        earlier = [each for one in stored if one.replaced_by for each in one.filler_ids]
        words = snapshot.word_frame().rename(columns={"text": "typed"})
        words["excluded"] = ~words["counts"]
        answers = pd.DataFrame(snapshot.answers(), index=people.index)
        return StudyData(
            study=snapshot.study,
            items=items,
            fillers=fillers,
            columns=_columns(real),
            ratings=_rows(ratings[[*_RATING_COLUMNS, *_PROVENANCE]], ~of_checks),
            scores=_rows(scores, scores["filler_id"].isin(fillers["filler_id"])),
            raters=people.reset_index(drop=True),
            answers=answers.set_index(people["rater"]).fillna("").astype(str),
            own_words=_rows(words[_WORD_COLUMNS], words["item_id"].isin(items)),
            checks=_rows(ratings[[*_RATING_COLUMNS, "gold"]], of_checks),
            retired_items=sum(one.retired and one.replaced_by is None for one in stored),
            corrected=snapshot.corrected(),
            set_aside=int(given["filler_id"].isin(earlier).sum()),
            rules=snapshot.rules(),
            model_roles=snapshot.model_roles(),
        )


def _labelled(item: Item, label: str) -> Item:
    return item if item.id == label else replace(item, id=label)


def _rows(table: pd.DataFrame, wanted: "pd.Series[bool]") -> pd.DataFrame:
    return table[wanted].reset_index(drop=True)


def _fillers(stored: Iterable[StoredItem], labels: dict[int, str]) -> pd.DataFrame:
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
        for filler_id, text, gold in zip(one.filler_ids, one.item.fillers, one.gold, strict=True)
    ]
    return pd.DataFrame(rows, columns=list(types)).astype(types)


def _columns(stored: Sequence[StoredItem]) -> pd.DataFrame:
    ids = pd.Index([filler_id for one in stored for filler_id in one.filler_ids], name="filler_id")
    if not any(one.item.columns or one.item.filler_columns for one in stored):
        return pd.DataFrame(index=ids)
    rows = [one.item.columns_of(place) for one in stored for place in range(len(one.filler_ids))]
    return pd.DataFrame(rows, index=ids, dtype=str).fillna("")


def _ratings(given: pd.DataFrame, fillers: pd.DataFrame) -> pd.DataFrame:
    ratings = given.rename(columns={"value": "rating", "rated_at": "time"})
    ratings = ratings.merge(fillers[["filler_id", "item_id", "gold"]], on="filler_id")
    ratings = ratings.sort_values(["item_id", "filler_id", "rater_id"])
    return ratings.assign(excluded=ratings["reason"] != "")
