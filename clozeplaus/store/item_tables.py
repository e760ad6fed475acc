"""A study's fillers with their ratings summed up by the database, and one item in full."""

from dataclasses import dataclass
from enum import StrEnum

import pandas as pd
from sqlalchemy import ColumnElement, Double, Text, cast, func, or_, select, true

from clozeplaus.errors import InputError
from clozeplaus.store import counted, scores, snapshots
from clozeplaus.store import items as stored_items
from clozeplaus.store.db.database import reading
from clozeplaus.store.frames import frame
from clozeplaus.store.records import StoredItem, Study
from clozeplaus.store.schema.base import Query
from clozeplaus.store.schema.item_tables import adjudications, fillers, item_history, items
from clozeplaus.store.schema.rater_tables import flags, raters, ratings


class Selection(StrEnum):
    ALL = "all"
    DISPUTED = "disputed"
    INCOMPLETE = "incomplete"
    COMMENTED = "commented"
    ADJUDICATED = "adjudicated"
    RETIRED = "retired"
    CHECKS = "checks"


@dataclass(frozen=True)
class ItemDetail:
    """`ratings`, `comments` and `history` cover the item's earlier wordings too."""

    stored: StoredItem
    fillers: pd.DataFrame  # as `filler_table` gives them
    ratings: pd.DataFrame  # rater, filler, rating, reason, time
    comments: pd.DataFrame  # as `snapshots.flagged` gives them
    scores: pd.DataFrame  # as `scores.of_study` gives them
    history: pd.DataFrame  # time, action, detail; newest first


_COUNT = func.count(ratings.c.id)
_SPREAD = func.max(ratings.c.value) - func.min(ratings.c.value)
_COMMENTS = select(func.count()).where(flags.c.filler_id == fillers.c.id).scalar_subquery()


def one(study_id: int, item_id: int) -> StoredItem:
    with reading() as connection:
        found = stored_items.where(connection, items.c.id == item_id, items.c.study_id == study_id)
    if not found:
        raise InputError("This item is not in the study. Choose another one.")
    return found[0]


def filler_table(
    study: Study, selection: Selection, search: str = "", limit: int | None = None
) -> pd.DataFrame:
    """A row a filler, over the ratings that count, in the order of the items.

    item_id, filler_id, sentence, filler, ratings, wanted, mean, sd, disputed, comments, gold,
    adjudicated, note, retired. Each word of `search` must be in the item's texts, its id, its extra
    columns or the filler.
    """
    narrower = {
        Selection.DISPUTED: ~items.c.retired,
        Selection.INCOMPLETE: ~items.c.retired,
        Selection.COMMENTED: fillers.c.id.in_(select(flags.c.filler_id)),
        Selection.ADJUDICATED: fillers.c.id.in_(select(adjudications.c.filler_id)),
        Selection.RETIRED: items.c.retired,
    }
    by_ratings = {
        Selection.DISPUTED: _disputed(study),
        Selection.INCOMPLETE: counted.wanted(study) > _COUNT,
    }
    which = [
        items.c.replaced_by.is_(None),
        items.c.is_check == (selection is Selection.CHECKS),
        narrower.get(selection, true()),
        *map(_mentions, search.split()),
    ]
    if selection in by_ratings:
        return _read(_summary(study).where(*which).having(by_ratings[selection]).limit(limit))
    # The limit comes first, so that only these fillers' ratings are read.
    first = select(fillers.c.id).join(items).where(items.c.study_id == study.id, *which)
    first = first.order_by(items.c.id, fillers.c.id).limit(limit).correlate(None)
    return _read(_summary(study).where(fillers.c.id.in_(first)))


def disputed(study: Study) -> list[int]:
    query = _summary(study).where(counted.IN_USE).having(_disputed(study))
    with reading() as connection:
        return list(dict.fromkeys(connection.scalars(query.with_only_columns(items.c.id))))


def detail(study: Study, item_id: int) -> ItemDetail:
    stored = one(study.id, item_id)
    earlier = select(items.c.id).filter_by(study_id=study.id, replaced_by=item_id)
    with reading() as connection:
        wordings = [item_id, *(connection.scalars(earlier) if stored.edition > 1 else ())]
        given = select(
            raters.c.name.label("rater"),
            fillers.c.text.label("filler"),
            ratings.c.value.label("rating"),
            counted.REASON.label("reason"),
            ratings.c.rated_at.label("time"),
        ).select_from(counted.RATINGS)
        changes = select(
            item_history.c.changed_at.label("time"), *item_history.c["action", "detail"]
        )
        return ItemDetail(
            stored,
            _read(_summary(study).where(items.c.id == item_id)),
            frame(connection, given.where(items.c.id.in_(wordings)).order_by(ratings.c.id)),
            snapshots.flagged(study.id, item_id),
            frame(connection, scores.of_study(study.id).where(items.c.id == item_id)),
            frame(
                connection, changes.filter_by(item_id=item_id).order_by(item_history.c.id.desc())
            ),
        )


def _summary(study: Study) -> Query:
    counting = (ratings.c.filler_id == fillers.c.id) & counted.usable(study.id)
    value = cast(ratings.c.value, Double)
    return (
        select(
            items.c.id.label("item_id"),
            fillers.c.id.label("filler_id"),
            items.c.sentence,
            fillers.c.text.label("filler"),
            _COUNT.label("ratings"),
            counted.wanted(study).label("wanted"),
            func.avg(value, type_=Double).label("mean"),
            func.sum(value * value, type_=Double).label("squares"),
            func.coalesce(_disputed(study), False).label("disputed"),
            _COMMENTS.label("comments"),
            fillers.c.gold,
            adjudications.c.value.label("adjudicated"),
            adjudications.c.note,
            items.c.retired,
        )
        .select_from(items.join(fillers).outerjoin(adjudications).outerjoin(ratings, counting))
        .where(items.c.study_id == study.id)
        .group_by(items.c.id, fillers.c.id, adjudications.c.filler_id)
        .order_by(items.c.id, fillers.c.id)
    )


def _read(query: Query) -> pd.DataFrame:
    with reading() as connection:
        table = frame(connection, query)
    count = table["ratings"]
    variance = (table["squares"] - count * table["mean"] ** 2) / (count - 1).where(count > 1)
    return table.assign(squares=variance.clip(lower=0) ** 0.5).rename(columns={"squares": "sd"})


def _disputed(study: Study) -> ColumnElement[bool]:
    return (study.scale.high - study.scale.low < 2 * _SPREAD) & adjudications.c.value.is_(None)


def _mentions(word: str) -> ColumnElement[bool]:
    texts = [
        *items.c["source_id", "title", "section", "previous", "sentence", "following", "kind"],
        fillers.c.text,
        *(cast(table.c.extra_columns, Text) for table in (items, fillers)),
    ]
    return or_(*(text.icontains(word, autoescape=True) for text in texts))
