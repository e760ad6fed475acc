"""Writing ratings, with their history and whether they were blind."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, Row, bindparam, exists, select

from clozeplaus.store import raters
from clozeplaus.store.assignments import IDS_AT_ONCE, rebalance
from clozeplaus.store.db.database import now, study_transaction, upsert
from clozeplaus.store.keys import name_key
from clozeplaus.store.rater_records import ImportedRating, NewRating, Written
from clozeplaus.store.records import AssignmentState, Rater, Study
from clozeplaus.store.schema.item_tables import fillers, items
from clozeplaus.store.schema.rater_tables import history, ratings, sightings
from clozeplaus.store.schema.work_tables import assignments

_OWN_RATING = (ratings.c.filler_id == fillers.c.id) & (ratings.c.rater_id == bindparam("rater"))
_OWN_SIGHTING = (sightings.c.sentence_key == items.c.sentence_key) & (
    sightings.c.name_key == bindparam("name")
)
# For each filler: the rater's stored rating and when they first saw its scores, if there are such.
_STORED = (
    select(
        fillers.c.id.label("filler_id"),
        *ratings.c["id", "value", "blind", "rated_at", "finished", "left_out"],
        sightings.c.seen_at,
    )
    .select_from(
        fillers.join(items).outerjoin(ratings, _OWN_RATING).outerjoin(sightings, _OWN_SIGHTING)
    )
    .where(fillers.c.id.in_(bindparam("fillers", expanding=True)))
)
_INSERT = ratings.insert()
_SEEN = exists().where(
    fillers.c.id == bindparam("filler"), items.c.id == fillers.c.item_id, _OWN_SIGHTING
)
_INSERT_UNFINISHED = ratings.insert().values(
    filler_id=bindparam("filler"), blind=~_SEEN, finished=False
)
_UPDATE = ratings.update().where(ratings.c.id == bindparam("rating"))


def add_unfinished(
    connection: Connection, rater: Rater, filler_id: int, value: int, seconds: float | None
) -> None:
    """`write` for the usual press, in one statement: a first rating, given now, on an open item."""
    row = {"rater_id": rater.id, "value": value, "seconds": seconds, "rated_at": now()}
    connection.execute(
        _INSERT_UNFINISHED, row | {"filler": filler_id, "name": name_key(rater.name)}
    )


def write(
    connection: Connection, rater: Rater, given: Sequence[NewRating], *, dry_run: bool = False
) -> Written:
    """Insert or replace one rater's ratings of distinct fillers.

    The same value again keeps its time, and stays blind if it was. A rating that is finished or
    left out stays so.
    """
    parts = (given[start : start + IDS_AT_ONCE] for start in range(0, len(given), IDS_AT_ONCE))
    return sum((_write(connection, rater, part, dry_run) for part in parts), Written())


def _write(
    connection: Connection, rater: Rater, given: Sequence[NewRating], dry_run: bool
) -> Written:
    bound = {
        "rater": rater.id,
        "name": name_key(rater.name),
        "fillers": [one.filler_id for one in given],
    }
    stored = {row.filler_id: row for row in connection.execute(_STORED, bound)}
    new, changed, replaced, left_out = [], [], [], 0
    for one in given:
        old = stored[one.filler_id]
        left_out += one.left_out is not None and old.left_out is None
        marks = {
            "finished": bool(old.finished or one.finished),
            "left_out": old.left_out or one.left_out,
        }
        if old.id is None:
            owners = {"rater_id": rater.id, "filler_id": one.filler_id}
            new.append(_answer(one, old) | marks | owners | {"seconds": one.seconds})
            continue
        earlier = {"value": old.value, "blind": old.blind, "rated_at": old.rated_at}
        if old.value != one.value:
            changed.append(_answer(one, old) | marks | {"rating": old.id})
            replaced.append(earlier | {"rating_id": old.id, "replaced_at": now()})
        elif marks != {"finished": old.finished, "left_out": old.left_out}:
            changed.append(earlier | marks | {"rating": old.id})
    for statement, rows in (_INSERT, new), (history.insert(), replaced), (_UPDATE, changed):
        if rows and not dry_run:
            connection.execute(statement, rows)
    return Written(len(new), len(replaced), len(given) - len(new) - len(replaced), left_out)


def _answer(rating: NewRating, stored: Row[*tuple[Any, ...]]) -> dict[str, Any]:
    rated_at = rating.rated_at or now()
    seen = stored.seen_at is not None and stored.seen_at <= rated_at
    return {"value": rating.value, "blind": rating.blind and not seen, "rated_at": rated_at}


def import_ratings(
    connection: Connection,
    study: Study,
    imported: Sequence[ImportedRating],
    *,
    dry_run: bool = False,
) -> Written:
    """Store ratings from a file, enrolling new raters. Who is excluded stays as it is.

    Call it inside `database.study_transaction`; for a dry run, `database.reading` will do.
    """
    by_rater: dict[str, list[ImportedRating]] = defaultdict(list)
    for one in imported:
        by_rater[name_key(one.rater)].append(one)
    written = Written()
    for own in by_rater.values():
        given = [one.rating for one in own]
        if not dry_run:
            rater = raters.enrol(connection, study.id, own[0].rater)
            written += write(connection, rater, given)
            _assign_imported(connection, rater, own)
        elif known := raters.find(connection, study.id, own[0].rater):
            written += write(connection, known, given, dry_run=True)
        else:
            written += Written(len(own), left_out=sum(one.left_out is not None for one in given))
    if not dry_run:
        rebalance(connection, study, {one.item_id for one in imported})
    return written


def _assign_imported(connection: Connection, rater: Rater, own: list[ImportedRating]) -> None:
    states = {one.item_id: AssignmentState.LAPSED for one in own}
    states |= {one.item_id: AssignmentState.DONE for one in own if one.rating.finished}
    insert = upsert(connection, assignments)
    connection.execute(
        insert.on_conflict_do_update(
            index_elements=["rater_id", "item_id"],
            set_={"state": AssignmentState.DONE},
            # A rater who is on the item right now finishes it on the Rate page.
            where=(insert.excluded.state == AssignmentState.DONE)
            & (assignments.c.state != AssignmentState.OPEN),
        ),
        [
            {"rater_id": rater.id, "item_id": item_id, "state": state, "active_at": now()}
            for item_id, state in states.items()
        ],
    )


def leave_out(rater: Rater, filler_id: int, reason: str | None) -> bool:
    """Leave one rating out for `reason`, or with None count it again. False if there is none."""
    with study_transaction(rater.study_id) as (connection, study):
        update = ratings.update().filter_by(rater_id=rater.id, filler_id=filler_id)
        found = connection.execute(update, {"left_out": reason}).rowcount > 0
        if found:
            item_id = select(fillers.c.item_id).filter_by(id=filler_id)
            rebalance(connection, study, connection.scalars(item_id))
    return found
