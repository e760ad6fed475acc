"""A whole study at one moment, as tables."""

from dataclasses import dataclass
from typing import Any

import pandas as pd
from sqlalchemy import Connection, Select, select

from clozeplaus.store import items as stored_items
from clozeplaus.store.db.database import reading
from clozeplaus.store.records import StoredItem
from clozeplaus.store.schema.rater_tables import assignments, flags, history, raters, ratings
from clozeplaus.store.schema.score_tables import scores
from clozeplaus.store.schema.study_tables import fillers, items

_DTYPES = {int: "int64", float: "float64", bool: "bool", str: "str"}


@dataclass(frozen=True)
class Snapshot:
    items: list[StoredItem]
    raters: pd.DataFrame
    assignments: pd.DataFrame
    ratings: pd.DataFrame
    scores: pd.DataFrame


def take(study_id: int, *, with_scores: bool) -> Snapshot:
    own_raters, own_items = raters.c.study_id == study_id, items.c.study_id == study_id
    people = select(
        raters.c.id.label("rater_id"), raters.c.name.label("rater"), raters.c.exclusion_reason
    )
    work = select(*assignments.c["rater_id", "item_id", "state"]).join(raters)
    given = select(
        *ratings.c["rater_id", "filler_id", "blind", "seconds"],
        ratings.c.value.label("rating"),
        ratings.c.rated_at.label("time"),
    ).join(raters)
    scored = (
        select(*scores.c["filler_id", "model", "version", "raw", "score"])
        .select_from(scores.join(fillers).join(items))
        .limit(None if with_scores else 0)
    )
    with reading() as connection:
        return Snapshot(
            items=stored_items.where(connection, own_items),
            raters=_frame(connection, people.where(own_raters).order_by(raters.c.id)),
            assignments=_frame(connection, work.where(own_raters)),
            ratings=_frame(connection, given.where(own_raters)),
            scores=_frame(connection, scored.where(own_items, ~items.c.is_check)),
        )


def flagged(study_id: int) -> pd.DataFrame:
    """Raters' comments, newest first: rater, item, sentence, filler, comment, time."""
    query = _about_fillers(flags.c.comment, flags.c.flagged_at.label("time"))
    joined = flags.join(raters).join(fillers).join(items, items.c.id == fillers.c.item_id)
    query = query.select_from(joined).where(raters.c.study_id == study_id)
    with reading() as connection:
        return _frame(connection, query.order_by(flags.c.id.desc()))


def changes(study_id: int) -> pd.DataFrame:
    """Replaced ratings, newest first: rater, item, sentence, filler, earlier, now, time."""
    query = _about_fillers(
        history.c.value.label("earlier"),
        ratings.c.value.label("now"),
        history.c.replaced_at.label("time"),
    )
    joined = history.join(ratings).join(raters).join(fillers)
    query = query.select_from(joined.join(items, items.c.id == fillers.c.item_id))
    with reading() as connection:
        own = query.where(raters.c.study_id == study_id)
        return _frame(connection, own.order_by(history.c.id.desc()))


def _about_fillers(*columns: Any) -> Select[Any]:
    return select(
        raters.c.name.label("rater"),
        items.c.source_id.label("item"),
        items.c.sentence,
        fillers.c.text.label("filler"),
        *columns,
    )


def _frame(connection: Connection, query: Select[Any]) -> pd.DataFrame:
    """With the same column types whether it has rows or not."""
    types = {
        column.name: _DTYPES.get(column.type.python_type, "datetime64[us]")
        for column in query.selected_columns
    }
    rows = list(map(tuple, connection.execute(query).all()))
    return pd.DataFrame(rows, columns=list(types)).astype(types)
