"""A whole study at one moment, as tables."""

from dataclasses import dataclass
from typing import Any

import pandas as pd
from sqlalchemy import ColumnElement, select

from clozeplaus.store import counted, scores
from clozeplaus.store import items as stored_items
from clozeplaus.store.db.database import reading
from clozeplaus.store.frames import frame
from clozeplaus.store.records import StoredItem
from clozeplaus.store.schema.base import Query
from clozeplaus.store.schema.item_tables import adjudications, fillers, items
from clozeplaus.store.schema.rater_tables import answers, flags, history, raters, ratings
from clozeplaus.store.schema.work_tables import assignments, merged_spellings, own_words


@dataclass(frozen=True)
class Snapshot:
    items: list[StoredItem]
    raters: pd.DataFrame
    answers: pd.DataFrame
    assignments: pd.DataFrame
    ratings: pd.DataFrame
    scores: pd.DataFrame
    adjudications: pd.DataFrame
    own_words: pd.DataFrame
    merged_spellings: pd.DataFrame


def take(study_id: int, *, with_scores: bool) -> Snapshot:
    own_raters, own_items = raters.c.study_id == study_id, items.c.study_id == study_id
    people = select(
        raters.c.id.label("rater_id"),
        raters.c.name.label("rater"),
        *raters.c["exclusion_reason", "consented", "consent_at", "completed_at"],
        *raters.c["prolific_study", "prolific_session"],
    )
    work = select(*assignments.c["rater_id", "item_id", "state"]).join(raters)
    given = select(
        *ratings.c["rater_id", "filler_id", "blind", "seconds"],
        ratings.c.value.label("rating"),
        ratings.c.rated_at.label("time"),
        counted.REASON.label("reason"),
    ).select_from(counted.RATINGS)
    decided = select(
        adjudications.c.filler_id,
        adjudications.c.value.label("adjudicated"),
        adjudications.c.note.label("adjudication_note"),
    ).select_from(adjudications.join(fillers).join(items))
    with reading() as connection:
        return Snapshot(
            items=stored_items.where(connection, own_items),
            raters=frame(
                connection, people.where(own_raters).order_by(raters.c.id), consented="boolean"
            ),
            answers=frame(connection, select(answers).join(raters).where(own_raters)),
            assignments=frame(connection, work.where(own_raters)),
            ratings=frame(connection, given.where(own_raters)),
            scores=frame(connection, scores.of_study(study_id).limit(None if with_scores else 0)),
            adjudications=frame(connection, decided.where(own_items)),
            own_words=frame(connection, select(own_words).join(raters).where(own_raters)),
            merged_spellings=frame(
                connection, select(merged_spellings).join(items).where(own_items)
            ),
        )


def flagged(study_id: int, item_id: int | None = None) -> pd.DataFrame:
    """Raters' comments, newest first: rater, item, sentence, filler, comment, time."""
    query = _about_fillers(flags.c.comment, flags.c.flagged_at.label("time"))
    joined = flags.join(raters).join(fillers).join(items, items.c.id == fillers.c.item_id)
    query = query.select_from(joined).where(raters.c.study_id == study_id)
    if item_id is not None:
        query = query.where((items.c.id == item_id) | (items.c.replaced_by == item_id))
    with reading() as connection:
        return frame(connection, query.order_by(flags.c.id.desc()))


def changes(study_id: int) -> pd.DataFrame:
    """Replaced ratings, newest first: rater, item, sentence, filler, earlier, now, time."""
    query = _about_fillers(
        history.c.value.label("earlier"),
        ratings.c.value.label("now"),
        history.c.replaced_at.label("time"),
    ).select_from(counted.RATINGS.join(history))
    # The subquery has the database start from the few changes, not from all of the ratings.
    changed = ratings.c.id.in_(select(history.c.rating_id))
    with reading() as connection:
        own = query.where(raters.c.study_id == study_id, changed)
        return frame(connection, own.order_by(history.c.id.desc()))


def _about_fillers(*columns: ColumnElement[Any]) -> Query:
    return select(
        raters.c.name.label("rater"),
        items.c.source_id.label("item"),
        items.c.sentence,
        fillers.c.text.label("filler"),
        *columns,
    )
