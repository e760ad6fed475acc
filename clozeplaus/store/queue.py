"""Which item a rater gets next.

A reservation that has expired keeps its place until another rater has nothing else to do, so
whoever comes back from a break usually finds their item as they left it.
"""

from datetime import timedelta
from typing import Any

from sqlalchemy import ColumnElement, Connection, Select, exists, func, select

from clozeplaus.store import raters
from clozeplaus.store.assignments import set_state
from clozeplaus.store.db.database import now
from clozeplaus.store.records import AssignmentState, Standing, Study
from clozeplaus.store.schema.rater_tables import assignments
from clozeplaus.store.schema.study_tables import items

FIRST_CHECK_AFTER = 2
CHECK_EVERY = 10


def reserved(connection: Connection, rater_id: int) -> int | None:
    return connection.scalar(_own(rater_id, AssignmentState.OPEN))


def reserve(connection: Connection, study: Study, rater_id: int) -> int | None:
    """Reserve the next item, if there is one. Call it inside `database.study_transaction`."""
    if raters.is_excluded(connection, rater_id):
        return None
    done, checks_done = _done(connection, rater_id)
    check = connection.scalar(_checks(study, rater_id).order_by(items.c.id).limit(1))
    item_id = None
    if check is not None and done >= FIRST_CHECK_AFTER + checks_done * CHECK_EVERY:
        item_id = check
    elif study.cap is None or done < study.cap:
        item_id = _free_item(connection, study, rater_id) or _take_over(connection, study, rater_id)
    if item_id is None and done:
        item_id = check
    if item_id is not None:
        set_state(connection, rater_id, item_id, AssignmentState.OPEN)
    return item_id


def standing(connection: Connection, study: Study, rater_id: int) -> Standing:
    def count(query: Select[Any]) -> int:
        return connection.scalar(select(func.count()).select_from(query.subquery())) or 0

    done, checks_done = _done(connection, rater_id)
    if raters.is_excluded(connection, rater_id):
        return Standing(done + checks_done, left=0, skipped=0, waiting=0)
    current = connection.scalars(
        select(items.c.is_check).where(items.c.id.in_(_own(rater_id, AssignmentState.OPEN)))
    ).all()
    left = count(_free(study, rater_id)) + current.count(False)
    skipped, waiting = (
        count(_own(rater_id, AssignmentState.SKIPPED)),
        count(_others(study, rater_id)),
    )
    if study.cap is not None:
        room = max(study.cap - done, 0)
        left, waiting, skipped = min(left, room), min(waiting, room), skipped if room else 0
    if done or left:
        left += count(_checks(study, rater_id)) + current.count(True)
    return Standing(done + checks_done, left, skipped, waiting)


def _free_item(connection: Connection, study: Study, rater_id: int) -> int | None:
    begun = _own(rater_id, AssignmentState.LAPSED).join(items).where(*_has_room(study)).limit(1)
    free = _free(study, rater_id).limit(1)
    fullest = free.where(items.c.holders > 0).order_by(items.c.holders.desc(), items.c.id)
    emptiest = free.order_by(items.c.holders, items.c.id)
    # Completing items one by one shows from the start whether raters agree. Under a cap, though,
    # it can leave the last items with too few raters who have room for them.
    choices = (begun, fullest, emptiest) if study.cap is None else (begun, emptiest)
    return next(filter(None, map(connection.scalar, choices)), None)


def _take_over(connection: Connection, study: Study, rater_id: int) -> int | None:
    expired = assignments.c.active_at <= now() - timedelta(minutes=study.reservation_minutes)
    oldest = _others(study, rater_id).where(expired).order_by(assignments.c.active_at).limit(1)
    row = connection.execute(oldest).first()
    if row is None:
        return None
    set_state(connection, row.rater_id, row.item_id, AssignmentState.LAPSED)
    return int(row.item_id)


def _done(connection: Connection, rater_id: int) -> tuple[int, int]:
    """How many ordinary items, and how many checks."""
    query = _own(rater_id, AssignmentState.DONE).join(items).group_by(items.c.is_check)
    rows = connection.execute(query.with_only_columns(items.c.is_check, func.count()))
    counts = dict(rows.all())
    return counts.get(False, 0), counts.get(True, 0)


def _own(rater_id: int, state: AssignmentState) -> Select[int]:
    return select(assignments.c.item_id).where(
        assignments.c.rater_id == rater_id, assignments.c.state == state
    )


def _others(study: Study, rater_id: int) -> Select[Any]:
    """Other raters' reservations of full items that this rater could rate."""
    # Tested for each reservation, since a join tempts SQLite to walk through all the items.
    suits = exists().where(
        items.c.id == assignments.c.item_id,
        items.c.study_id == study.id,
        ~items.c.is_check,
        items.c.holders >= study.raters_per_item,
        _new_to(rater_id),
    )
    return select(assignments).where(assignments.c.state == AssignmentState.OPEN, suits)


def _free(study: Study, rater_id: int) -> Select[int]:
    in_study = items.c.study_id == study.id
    return select(items.c.id).where(in_study, *_has_room(study), _new_to(rater_id))


def _checks(study: Study, rater_id: int) -> Select[Any]:
    in_study = items.c.study_id == study.id
    return select(items.c.id).where(in_study, items.c.is_check, _new_to(rater_id))


def _has_room(study: Study) -> tuple[ColumnElement[bool], ...]:
    return ~items.c.is_check, items.c.holders < study.raters_per_item


def _new_to(rater_id: int) -> ColumnElement[bool]:
    own = assignments.alias()
    return ~exists().where(
        own.c.rater_id == rater_id,
        own.c.item_id == items.c.id,
        own.c.state != AssignmentState.LAPSED,
    ).correlate(items)
