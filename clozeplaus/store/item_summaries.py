"""A study's fillers with their ratings summed up by the database, and one item in full."""

from dataclasses import dataclass
from enum import StrEnum

import pandas as pd
from sqlalchemy import ColumnElement, Double, Text, and_, cast, func, or_, select, true

from clozeplaus.store import counted, rater_tallies, scores
from clozeplaus.store import items as stored_items
from clozeplaus.store.db.database import reading
from clozeplaus.store.frames import frame
from clozeplaus.store.records import StoredItem, Study
from clozeplaus.store.schema import (
    Query,
    adjudications,
    fillers,
    flags,
    item_history,
    items,
    raters,
    ratings,
)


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
    comments: pd.DataFrame  # as `rater_tallies.flagged` gives them
    scores: pd.DataFrame  # as `scores.of_study` gives them
    history: pd.DataFrame  # time, action, detail; newest first


_COUNT = func.count(ratings.c.id)
_COMMENTS = select(func.count()).where(flags.c.filler_id == fillers.c.id).scalar_subquery()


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
    shown: ColumnElement[bool] = fillers.c.id.in_(first)
    if study.own_word:  # an item that only asks for own words has one row, with no filler
        shown |= and_(fillers.c.id.is_(None), *which)
    return _read(_summary(study, with_bare_items=study.own_word).where(shown).limit(limit))


def disputed(study: Study) -> list[int]:
    query = _summary(study).where(counted.IN_USE).having(_disputed(study))
    with reading() as connection:
        return list(dict.fromkeys(connection.scalars(query.with_only_columns(items.c.id))))


def detail(study: Study, item_id: int) -> ItemDetail:
    earlier = select(items.c.id).filter_by(study_id=study.id, replaced_by=item_id)
    with reading() as connection:
        stored = stored_items.one(connection, study.id, item_id)
        wordings = [item_id, *(connection.scalars(earlier) if stored.edition > 1 else ())]
        given = select(
            raters.c.name.label("rater"),
            fillers.c.text.label("filler"),
            ratings.c.value.label("rating"),
            counted.REASON.label("reason"),
            ratings.c.rated_at.label("time"),
        ).select_from(counted.RATINGS)
        whose = func.coalesce(raters.c.name + ", ", "") + item_history.c.detail
        changes = select(
            item_history.c.changed_at.label("time"), item_history.c.action, whose.label("detail")
        ).select_from(item_history.outerjoin(ratings).outerjoin(raters))
        changes = changes.where(item_history.c.item_id.in_(wordings))
        return ItemDetail(
            stored,
            _read(_summary(study).where(items.c.id == item_id)),
            frame(connection, given.where(items.c.id.in_(wordings)).order_by(ratings.c.id)),
            rater_tallies.flagged(study.id, item_id),
            frame(connection, scores.of_study(study.id).where(items.c.id == item_id)),
            frame(connection, changes.order_by(item_history.c.id.desc())),
        )


def _summary(study: Study, *, with_bare_items: bool = False) -> Query:
    own = items.join(fillers, isouter=with_bare_items).outerjoin(adjudications)
    counting = (ratings.c.filler_id == fillers.c.id) & counted.usable(study.id)
    value = cast(ratings.c.value, Double)
    return (
        select(
            items.c.id.label("item_id"),
            func.coalesce(fillers.c.id, 0).label("filler_id"),
            items.c.sentence,
            func.coalesce(fillers.c.text, "").label("filler"),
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
        .select_from(own.outerjoin(ratings, counting))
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
    sums = func.sum(ratings.c.value), func.sum(ratings.c.value * ratings.c.value)
    return and_(study.scale.is_disputed(_COUNT, *sums), adjudications.c.value.is_(None))


def _mentions(word: str) -> ColumnElement[bool]:
    texts = [
        *items.c["source_id", "title", "section", "previous", "sentence", "following", "kind"],
        fillers.c.text,
        *(cast(table.c.extra_columns, Text) for table in (items, fillers)),
    ]
    return or_(*(text.icontains(word, autoescape=True) for text in texts))
