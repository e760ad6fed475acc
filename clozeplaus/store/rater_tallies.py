"""What the lead sees of raters' work, summed up by the database so that no rating is loaded."""

from dataclasses import dataclass
from typing import Any

import pandas as pd
from sqlalchemy import ColumnElement, Double, case, func, select

from clozeplaus.store import counted
from clozeplaus.store.db.database import reading
from clozeplaus.store.frames import frame
from clozeplaus.store.records import AssignmentState
from clozeplaus.store.schema import (
    Query,
    assignments,
    fillers,
    flags,
    history,
    items,
    raters,
    ratings,
)


@dataclass(frozen=True)
class Tallies:
    """Each frame has a column `rater_id`."""

    raters: pd.DataFrame  # rater, exclusion_reason, exclusion_category, consented, completed_at
    work: pd.DataFrame  # items, skipped, skipped_checks
    checks: pd.DataFrame  # checks, failed_checks
    seconds: pd.DataFrame  # seconds_per_item
    # How many ratings (`count`; `timed`, and of those `quick`) had this `value` where the other
    # raters' `others` ratings add up to `others_sum`. `others` is 0 for one that is not compared.
    ratings: pd.DataFrame


def of_study(study_id: int, *, check_tolerance: float, quick_seconds: float) -> Tallies:
    recorded = raters.c["exclusion_reason", "exclusion_category", "consented", "completed_at"]
    people = select(raters.c.id.label("rater_id"), raters.c.name.label("rater"), *recorded)
    people = people.filter_by(study_id=study_id).order_by(raters.c.id)
    with reading() as connection:
        return Tallies(
            frame(connection, people, consented="boolean"),
            frame(connection, _work(study_id)),
            frame(connection, _checks(study_id, check_tolerance)),
            frame(connection, _median_seconds(study_id)),
            frame(connection, _ratings(study_id, quick_seconds)),
        )


def flagged(study_id: int, item_id: int | None = None) -> pd.DataFrame:
    """Raters' comments, newest first: rater, item, sentence, filler, comment, time."""
    query = _about_fillers(flags.c.comment, flags.c.flagged_at.label("time"))
    its_item = items.c.id == func.coalesce(fillers.c.item_id, flags.c.item_id)
    joined = flags.join(raters).outerjoin(fillers).join(items, its_item)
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


def _work(study_id: int) -> Query:
    done = assignments.c.state == AssignmentState.DONE
    skipped = assignments.c.state == AssignmentState.SKIPPED
    return (
        select(
            assignments.c.rater_id,
            func.count().filter(done, ~items.c.is_check).label("items"),
            func.count().filter(skipped, ~items.c.is_check).label("skipped"),
            func.count().filter(skipped, items.c.is_check).label("skipped_checks"),
        )
        .select_from(assignments.join(items))
        .where(items.c.study_id == study_id)
        .group_by(assignments.c.rater_id)
    )


def _checks(study_id: int, tolerance: float) -> Query:
    missed = func.abs(ratings.c.value - fillers.c.gold) > tolerance
    return (
        select(
            ratings.c.rater_id,
            func.count(items.c.id.distinct()).label("checks"),
            func.count(case((missed, items.c.id)).distinct()).label("failed_checks"),
        )
        .select_from(items.join(fillers).join(ratings))
        .where(items.c.study_id == study_id, items.c.is_check, ~items.c.retired, ratings.c.finished)
        .group_by(ratings.c.rater_id)
    )


def _median_seconds(study_id: int) -> Query:
    total = func.sum(ratings.c.seconds)
    by_item = (
        select(
            ratings.c.rater_id,
            total.label("seconds"),
            func.row_number().over(partition_by=ratings.c.rater_id, order_by=total).label("place"),
            func.count().over(partition_by=ratings.c.rater_id).label("items"),
        )
        .select_from(items.join(fillers).join(ratings))
        .where(items.c.study_id == study_id, ~items.c.is_check)
        .where(ratings.c.finished, ratings.c.seconds.is_not(None))
        .group_by(items.c.id, ratings.c.rater_id)
        .subquery()
    )
    middle = (2 * by_item.c.place - by_item.c["items"]).between(0, 2)
    median = func.avg(by_item.c.seconds, type_=Double).label("seconds_per_item")
    return select(by_item.c.rater_id, median).where(middle).group_by(by_item.c.rater_id)


def _ratings(study_id: int, quick_seconds: float) -> Query:
    """An excluded rater is compared with those who count, like anybody else."""
    usable = counted.usable(study_id)
    totals = (
        select(
            fillers.c.id,
            items.c.retired,
            func.count().filter(usable).label("count"),
            func.coalesce(func.sum(ratings.c.value).filter(usable), 0).label("total"),
        )
        .select_from(items.join(fillers).join(ratings))
        .where(items.c.study_id == study_id, ~items.c.is_check)
        .group_by(items.c.id, fillers.c.id)
        .subquery()
    )
    compared = counted.STANDS & ~totals.c.retired
    own = case((usable, 1), else_=0)
    each = (
        select(
            *ratings.c["rater_id", "value", "seconds"],
            case((compared, totals.c["count"] - own), else_=0).label("others"),
            (totals.c.total - own * ratings.c.value).label("others_sum"),
        )
        .select_from(totals.join(ratings, ratings.c.filler_id == totals.c.id))
        .subquery()
    )
    kind = each.c["rater_id", "value", "others", "others_sum"]
    return select(
        *kind,
        func.count().label("count"),
        func.count(each.c.seconds).label("timed"),
        func.count().filter(each.c.seconds < quick_seconds).label("quick"),
    ).group_by(*kind)
