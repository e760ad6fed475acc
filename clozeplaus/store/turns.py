"""One rater's way through a study. Their place is in the database, not in their browser."""

import hashlib
from dataclasses import replace

from sqlalchemy import Connection, select

from clozeplaus.errors import InputError
from clozeplaus.store import items, queue, raters, ratings
from clozeplaus.store.assignments import set_state
from clozeplaus.store.db.database import now, reading, study_in, study_transaction
from clozeplaus.store.records import (
    HOLDING,
    AssignmentState,
    NewRating,
    Rater,
    Standing,
    Study,
    Turn,
)
from clozeplaus.store.schema import rater_tables, study_tables
from clozeplaus.store.schema.rater_tables import assignments, flags
from clozeplaus.store.schema.study_tables import fillers


def current(rater: Rater) -> Turn | None:
    """The first unrated filler of the rater's item, reserving an item if they have none."""
    with reading() as connection:
        item_id = queue.reserved(connection, rater.id)
        if item_id is not None and (turn := _unrated(connection, rater, item_id)):
            return turn
    with study_transaction(rater.study_id) as (connection, study):
        return _advance(connection, study, rater)


def before(rater: Rater, filler_id: int | None) -> Turn | None:
    """The filler that was rated before this one; the last rated, if this one has no rating."""
    given = rater_tables.ratings
    own = given.c.rater_id == rater.id
    held = (assignments.c.rater_id == rater.id) & (assignments.c.item_id == fillers.c.item_id)
    is_held = select(assignments.c.state.in_(HOLDING)).where(held).scalar_subquery()
    query = select(fillers.c.id, fillers.c.item_id).join(given).where(own, is_held)
    with reading() as connection:
        if start := connection.scalar(
            select(given.c.id).where(own, given.c.filler_id == filler_id)
        ):
            query = query.where(given.c.id < start)
        row = connection.execute(query.order_by(given.c.id.desc()).limit(1)).first()
        return _turn(connection, rater, row.item_id, row.id) if row else None


def rated(rater: Rater, filler_id: int) -> Turn | None:
    """This filler, if the rater has rated it."""
    with reading() as connection:
        item_id, _ = _assignment(connection, rater, filler_id)
        turn = _turn(connection, rater, item_id, filler_id)
    return turn if turn.given else None


def standing(rater: Rater) -> Standing:
    with reading() as connection:
        return queue.standing(connection, study_in(connection, rater.study_id), rater.id)


def rate(rater: Rater, filler_id: int, value: int, seconds: float | None) -> None:
    with study_transaction(rater.study_id) as (connection, study):
        item_id, state = _held(connection, rater, filler_id)
        ratings.write(connection, rater, [NewRating(filler_id, value, True, seconds=seconds)])
        if state is AssignmentState.OPEN:
            own = assignments.c.rater_id == rater.id, assignments.c.item_id == item_id
            connection.execute(assignments.update().where(*own), {"active_at": now()})
            _advance(connection, study, rater)


def skip(rater: Rater, filler_id: int) -> None:
    """Give up the unfinished item of this filler."""
    with study_transaction(rater.study_id) as (connection, _):
        item_id, state = _assignment(connection, rater, filler_id)
        if state is AssignmentState.OPEN:
            set_state(connection, rater.id, item_id, AssignmentState.SKIPPED)


def unskip(rater: Rater) -> None:
    """Let the rater be offered the items that they skipped."""
    skipped = assignments.c.rater_id == rater.id, assignments.c.state == AssignmentState.SKIPPED
    with study_transaction(rater.study_id) as (connection, _):
        connection.execute(assignments.update().where(*skipped), {"state": AssignmentState.LAPSED})


def flag(rater: Rater, filler_id: int, comment: str) -> None:
    with study_transaction(rater.study_id) as (connection, _):
        _assignment(connection, rater, filler_id)
        values = {"rater_id": rater.id, "filler_id": filler_id, "comment": comment}
        if connection.scalar(select(flags.c.id).filter_by(**values)) is None:
            connection.execute(flags.insert().values(flagged_at=now(), **values))


def _advance(connection: Connection, study: Study, rater: Rater) -> Turn | None:
    while item_id := (
        queue.reserved(connection, rater.id) or queue.reserve(connection, study, rater.id)
    ):
        if turn := _unrated(connection, rater, item_id):
            return turn
        set_state(connection, rater.id, item_id, AssignmentState.DONE)
    return None


def _unrated(connection: Connection, rater: Rater, item_id: int) -> Turn | None:
    return next((one for one in _turns(connection, rater, item_id) if one.given is None), None)


def _turn(connection: Connection, rater: Rater, item_id: int, filler_id: int) -> Turn:
    return next(one for one in _turns(connection, rater, item_id) if one.filler_id == filler_id)


def _turns(connection: Connection, rater: Rater, item_id: int) -> list[Turn]:
    """The item's fillers in this rater's own order, which never changes."""
    (stored,) = items.where(connection, study_tables.items.c.id == item_id)
    own = select(rater_tables.ratings.c.filler_id, rater_tables.ratings.c.value).where(
        rater_tables.ratings.c.rater_id == rater.id,
        rater_tables.ratings.c.filler_id.in_(stored.filler_ids),
    )
    given = {row.filler_id: row.value for row in connection.execute(own)}
    order = sorted(
        zip(stored.filler_ids, stored.item.fillers, strict=True),
        key=lambda filler: hashlib.sha256(f"{rater.id} {filler[0]}".encode()).digest(),
    )
    blind = replace(stored.item, id="", kind="", gold=())
    return [
        Turn(blind, filler_id, text, place, given.get(filler_id))
        for place, (filler_id, text) in enumerate(order, 1)
    ]


def _assignment(
    connection: Connection, rater: Rater, filler_id: int
) -> tuple[int, AssignmentState]:
    row = connection.execute(
        select(assignments.c.item_id, assignments.c.state)
        .join(fillers, fillers.c.item_id == assignments.c.item_id)
        .where(assignments.c.rater_id == rater.id, fillers.c.id == filler_id)
    ).first()
    if row is None:
        raise InputError("That filler is not among your items. Go on with the one shown.")
    return row.item_id, AssignmentState(row.state)


def _held(connection: Connection, rater: Rater, filler_id: int) -> tuple[int, AssignmentState]:
    item_id, state = _assignment(connection, rater, filler_id)
    if raters.is_excluded(connection, rater.id):
        raise InputError("Your part in this study has ended. Ask its lead if you have questions.")
    if state not in HOLDING:
        raise InputError("That item has gone back to the other raters. Go on with the one shown.")
    return item_id, state
