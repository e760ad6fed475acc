"""How far a study is, counted by the database."""

from dataclasses import dataclass

from sqlalchemy import case, exists, func, select

from clozeplaus.store import counted
from clozeplaus.store.db.database import reading
from clozeplaus.store.records import Study
from clozeplaus.store.schema.rater_tables import raters, ratings
from clozeplaus.store.schema.study_tables import fillers, items


@dataclass(frozen=True)
class Completion:
    """Of the items in use, and of the ratings that count.

    The study wants `wanted` ratings and has `filled` of them. Each filler of a `complete` item has
    all of its own.
    """

    items: int
    complete: int
    wanted: int
    filled: int
    ratings: int
    raters: int  # with a rating that counts
    enrolled: int
    excluded: int
    begun: int  # raters with any rating, whether it counts or not
    begun_and_excluded: int
    retired: int


def of_study(study: Study) -> Completion:
    counting = (ratings.c.filler_id == fillers.c.id) & counted.usable(study.id)
    in_use = (items.c.study_id == study.id) & counted.IN_USE
    by_filler = (
        select(
            items.c.id.label("item_id"),
            (items.c.extra_raters + study.raters_per_item).label("wanted"),
            select(func.count()).where(counting).scalar_subquery().label("given"),
        )
        .select_from(items.join(fillers))
        .where(in_use)
        .cte()
        .prefix_with("MATERIALIZED")  # or the ratings are counted again at each use of `given`
    )
    wanted, given = by_filler.c.wanted, by_filler.c.given
    totals = select(
        func.count(by_filler.c.item_id.distinct()),
        func.count(case((given < wanted, by_filler.c.item_id)).distinct()),
        func.sum(wanted),
        func.sum(case((given < wanted, given), else_=wanted)),
        func.sum(given),
    )
    own = ratings.c.rater_id == raters.c.id
    # Tested for each rating, so that the search ends at a rater's first one that counts.
    of_item_in_use = (
        select(counted.IN_USE)
        .select_from(fillers.join(items))
        .where(fillers.c.id == ratings.c.filler_id)
        .scalar_subquery()
    )
    excluded, begun = raters.c.excluded_at.is_not(None), exists().where(own)
    people = select(
        func.count().filter(
            ~excluded, exists().where(own, counted.usable(study.id), of_item_in_use)
        ),
        func.count(),
        func.count().filter(excluded),
        func.count().filter(begun),
        func.count().filter(begun, excluded),
    ).where(raters.c.study_id == study.id)
    retired = select(func.count()).where(
        items.c.study_id == study.id, items.c.retired, items.c.replaced_by.is_(None)
    )
    with reading() as connection:
        count, incomplete, *sums = (int(one or 0) for one in connection.execute(totals).one())
        others = [*connection.execute(people).one(), connection.scalar(retired)]
    return Completion(count, count - incomplete, *sums, *others)


def size(study_id: int) -> tuple[int, int]:
    """How many items and ratings the study holds, whether they count or not."""
    own_items = select(func.count()).where(items.c.study_id == study_id)
    own_ratings = select(func.count()).select_from(ratings.join(raters))
    with reading() as connection:
        return (
            connection.scalar(own_items.where(items.c.replaced_by.is_(None))) or 0,
            connection.scalar(own_ratings.where(raters.c.study_id == study_id)) or 0,
        )


def turns_wanted(study: Study) -> tuple[int, int]:
    """How often items must be handed to a rater: in all, and the most for one item."""
    each = select(func.count()).where(fillers.c.item_id == items.c.id).scalar_subquery()
    turns = (items.c.extra_raters + study.raters_per_item) * (each if study.latin_square else 1)
    query = select(func.sum(turns), func.max(turns)).where(items.c.study_id == study.id)
    with reading() as connection:
        total, most = connection.execute(query.where(counted.IN_USE)).one()
    return int(total or 0), int(most or 0)
