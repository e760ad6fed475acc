"""How far a study is, counted by the database."""

from dataclasses import dataclass

from sqlalchemy import Connection, case, exists, func, select

from clozeplaus.store import counted
from clozeplaus.store.db.database import reading
from clozeplaus.store.records import AssignmentState, Study
from clozeplaus.store.schema import NOT_USABLE, Query, assignments, fillers, items, raters, ratings


@dataclass(frozen=True)
class Completion:
    """Of the items in use, and of the ratings that count.

    The study wants `wanted` ratings and has `filled` of them. Each filler of a `complete` item has
    all of its own. An item with no filler wants raters' own words instead.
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
    own = items.c.study_id == study.id
    counts = select(
        func.count().filter(counted.IN_USE),
        func.count().filter(items.c.retired, items.c.replaced_by.is_(None)),
    ).where(own)
    wanted = select(func.sum(counted.wanted(study))).select_from(items.outerjoin(fillers))
    with reading() as connection:
        in_use, retired = connection.execute(counts).one()
        total = int(connection.scalar(wanted.where(own, counted.IN_USE)) or 0)
        incomplete, lacking = connection.execute(_lacking(study)).one()
        return Completion(
            items=in_use,
            complete=in_use - incomplete,
            retired=retired,
            wanted=total,
            filled=total - int(lacking or 0),
            ratings=_ratings_that_count(connection, study.id),
            **connection.execute(_raters(study.id)).one()._asdict(),
        )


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
    count = case((func.count() > 0, func.count()), else_=1)
    each = select(count).where(fillers.c.item_id == items.c.id).scalar_subquery()
    turns = counted.wanted(study) * (each if study.latin_square else 1)
    query = select(func.sum(turns), func.max(turns)).where(items.c.study_id == study.id)
    with reading() as connection:
        total, most = connection.execute(query.where(counted.IN_USE)).one()
    return int(total or 0), int(most or 0)


def _lacking(study: Study) -> Query:
    """How many items lack ratings, and how many ratings they lack."""
    # The queue's `holders` counts reservations too. Any other item that it calls full is complete.
    reserved = select(assignments.c.item_id).where(assignments.c.state == AssignmentState.OPEN)
    unsure = (items.c.holders < study.raters_per_item) | items.c.id.in_(reserved)
    given = select(func.count()).where(
        ratings.c.filler_id == fillers.c.id, counted.usable(study.id)
    )
    words = select(func.count()).select_from(assignments.join(raters))
    words = words.where(assignments.c.item_id == items.c.id, counted.RATER_COUNTS)
    words = words.where(assignments.c.state == AssignmentState.DONE)
    has = case((fillers.c.id.is_(None), words.scalar_subquery()), else_=given.scalar_subquery())
    by_filler = (
        select(items.c.id, (counted.wanted(study) - has).label("lacks"))
        .select_from(items.outerjoin(fillers))
        .where(items.c.study_id == study.id, counted.IN_USE, unsure)
        .cte()
        .prefix_with("MATERIALIZED")  # or the ratings are counted again at each use of `lacks`
    )
    totals = select(func.count(by_filler.c.id.distinct()), func.sum(by_filler.c.lacks))
    return totals.where(by_filler.c.lacks > 0)


def _ratings_that_count(connection: Connection, study_id: int) -> int:
    """All of them, which an index counts, less the few that do not count."""
    included = select(raters.c.id).where(raters.c.study_id == study_id, counted.RATER_COUNTS)
    given = select(func.count()).where(ratings.c.rater_id.in_(included))
    unused = select(items.c.id).where(items.c.study_id == study_id, ~counted.IN_USE)
    of_unused_items = select(func.count()).where(
        ratings.c.filler_id.in_(select(fillers.c.id).where(fillers.c.item_id.in_(unused))),
        counted.usable(study_id),
    )
    not_usable = given.where(NOT_USABLE)
    every, *less = (connection.scalar(one) or 0 for one in (given, not_usable, of_unused_items))
    return every - sum(less)


def _raters(study_id: int) -> Query:
    own = ratings.c.rater_id == raters.c.id
    # Tested for each rating, so that the search ends at a rater's first one that counts.
    of_item_in_use = (
        select(counted.IN_USE)
        .select_from(fillers.join(items))
        .where(fillers.c.id == ratings.c.filler_id)
        .scalar_subquery()
    )
    counts = exists().where(own, counted.usable(study_id), of_item_in_use)
    excluded, begun = raters.c.excluded_at.is_not(None), exists().where(own)
    return select(
        func.count(case((excluded, None), (counts, 1))).label("raters"),
        func.count().label("enrolled"),
        func.count().filter(excluded).label("excluded"),
        func.count().filter(begun).label("begun"),
        func.count().filter(begun, excluded).label("begun_and_excluded"),
    ).where(raters.c.study_id == study_id)
