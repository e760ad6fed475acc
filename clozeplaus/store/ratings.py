"""Writing ratings, with where each came from, its history, and whether it was blind."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import KW_ONLY, dataclass
from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import Connection, Row, bindparam, exists, select

from clozeplaus.items import Item
from clozeplaus.names import name_key
from clozeplaus.store import raters
from clozeplaus.store.assignment import holders
from clozeplaus.store.db.database import now, study_transaction, upsert
from clozeplaus.store.keys import sentence_key
from clozeplaus.store.records import AssignmentState, Exclusion, Rater, Study
from clozeplaus.store.schema import work_tables
from clozeplaus.store.schema.item_tables import fillers, item_history, items
from clozeplaus.store.schema.rater_tables import history, ratings, sightings

_Stored = Row[*tuple[Any, ...]]
_IDS_AT_ONCE = 5_000  # well inside both databases' limits on parameters


class Origin(StrEnum):
    RATE = "rate page"
    SCORE = "score page"
    IMPORT = "import"
    SIMULATED = "simulated"


@dataclass(frozen=True)
class NewRating:
    """`rules_version` is that of the rules which the Rate page showed.

    Without `rated_at`, an imported rating has no known time, and any other is given now.
    `finished` is false for an item that its rater has not finished.
    """

    filler_id: int
    value: int
    _: KW_ONLY
    origin: Origin
    rules_version: int | None = None
    blind: bool = True
    rated_at: datetime | None = None
    seconds: float | None = None
    finished: bool = True
    left_out: Exclusion | None = None


@dataclass(frozen=True)
class Written:
    """Each rating is one of the first four. `left_out` counts those that were newly left out."""

    added: int = 0
    replaced: int = 0
    unchanged: int = 0
    kept: int = 0  # a file had another value, but not a later one
    left_out: int = 0

    def __add__(self, other: "Written") -> "Written":
        return Written(**{name: count + vars(other)[name] for name, count in vars(self).items()})


_ANSWER = ("value", "blind", "rated_at", "origin", "rules_version")
_MARKS = ("finished", "left_out", "left_out_category")
_OWN_RATING = (ratings.c.filler_id == fillers.c.id) & (ratings.c.rater_id == bindparam("rater"))
_OWN_SIGHTING = (sightings.c.sentence_key == items.c.sentence_key) & (
    sightings.c.name_key == bindparam("name")
)
# For each filler: the rater's stored rating and when they first saw its scores, if there are such.
_STORED = (
    select(
        fillers.c.id.label("filler_id"),
        *ratings.c["id", "seconds", *_ANSWER, *_MARKS],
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
    filler_id=bindparam("filler"), blind=~_SEEN, finished=False, origin=Origin.RATE.value
)
_UPDATE = ratings.update().where(ratings.c.id == bindparam("rating"))


def add_unfinished(
    connection: Connection,
    rater: Rater,
    filler_id: int,
    value: int,
    seconds: float | None,
    rules_version: int | None = None,  # OLD NAME: no default
) -> None:
    """`write` for the usual press, in one statement: a first rating, given now, on an open item."""
    row = {"rater_id": rater.id, "value": value, "seconds": seconds, "rated_at": now()}
    bound = {"filler": filler_id, "name": name_key(rater.name), "rules_version": rules_version}
    connection.execute(_INSERT_UNFINISHED, row | bound)


def write(
    connection: Connection, rater: Rater, given: Sequence[NewRating], *, dry_run: bool = False
) -> Written:
    """Insert or replace one rater's ratings of distinct fillers.

    The same value again keeps its time, origin and blindness. A rating that is finished or left
    out stays so. A file replaces a rating only as `file_replaces` says.
    """
    given = list(map(_adapted, given))  # OLD NAME
    parts = (given[start : start + _IDS_AT_ONCE] for start in range(0, len(given), _IDS_AT_ONCE))
    return sum((_write(connection, rater, part, dry_run) for part in parts), Written())


def _adapted(one: Any) -> NewRating:  # OLD NAME: for rater_records.NewRating
    if isinstance(one, NewRating):
        return one
    left_out = Exclusion.of(one.left_out) if one.left_out else None
    return NewRating(**vars(one) | {"left_out": left_out, "origin": Origin.SCORE})


def file_replaces(time: datetime | None, stored_time: datetime | None) -> bool:
    """Whether a file's rating of this `time` replaces another value that is stored.

    A later one does. One with no time corrects only an earlier file that had none either.
    """
    return stored_time is None or (time is not None and time > stored_time)


def _write(
    connection: Connection, rater: Rater, given: Sequence[NewRating], dry_run: bool
) -> Written:
    bound = {
        "rater": rater.id,
        "name": name_key(rater.name),
        "fillers": [one.filler_id for one in given],
    }
    stored = {row.filler_id: row for row in connection.execute(_STORED, bound)}
    new, changed, replaced, kept, left_out = [], [], [], 0, 0
    for one in given:
        old = stored[one.filler_id]
        differs = old.id is not None and old.value != one.value
        from_file = one.origin is Origin.IMPORT
        if differs and from_file and not file_replaces(one.rated_at, old.rated_at):
            kept += 1
            continue
        left_out += one.left_out is not None and old.left_out is None
        marks = _marks(one, old)
        if old.id is None:
            owners = {"rater_id": rater.id, "filler_id": one.filler_id}
            new.append(_answer(one, old) | marks | owners)
        elif differs:
            changed.append(_answer(one, old) | marks | {"rating": old.id})
            earlier = _cells(old, ("value", "blind", "rated_at"))
            replaced.append(earlier | {"rating_id": old.id, "replaced_at": now()})
        elif marks != _cells(old, _MARKS):
            changed.append(_cells(old, ("seconds", *_ANSWER)) | marks | {"rating": old.id})
    for statement, rows in (_INSERT, new), (history.insert(), replaced), (_UPDATE, changed):
        if rows and not dry_run:
            connection.execute(statement, rows)
    unchanged = len(given) - len(new) - len(replaced) - kept
    return Written(len(new), len(replaced), unchanged, kept, left_out)


def _answer(rating: NewRating, stored: _Stored) -> dict[str, Any]:
    rated_at = rating.rated_at or (None if rating.origin is Origin.IMPORT else now())
    seen = stored.seen_at is not None and stored.seen_at <= (rated_at or now())
    # A rater who goes back has read the filler before, so their first time is the one to keep.
    is_second_thought = stored.origin == rating.origin == Origin.RATE
    return {
        "value": rating.value,
        "blind": rating.blind and not seen,
        "rated_at": rated_at,
        "origin": rating.origin.value,
        "rules_version": rating.rules_version,
        "seconds": stored.seconds if is_second_thought else rating.seconds,
    }


def _marks(rating: NewRating, stored: _Stored) -> dict[str, Any]:
    why = _cells(stored, _MARKS) if stored.left_out else _left_out(rating.left_out)
    return why | {"finished": bool(stored.finished or rating.finished)}


def _left_out(exclusion: Exclusion | None) -> dict[str, Any]:
    return {
        "left_out": exclusion and exclusion.reason,
        "left_out_category": exclusion and exclusion.category.value,
    }


def _cells(row: _Stored, names: Iterable[str]) -> dict[str, Any]:
    return {name: getattr(row, name) for name in names}


def leave_out(rater: Rater, filler_id: int, exclusion: Exclusion | None) -> bool:
    """Leave one rating out, or with None count it again. False if there is none.

    The item's history gets neither the rater nor the note, since it outlasts an erasure.
    """
    own = ratings.c.rater_id == rater.id, ratings.c.filler_id == filler_id
    query = select(*fillers.c["item_id", "text"], *ratings.c[_MARKS]).join_from(ratings, fillers)
    with study_transaction(rater.study_id) as (connection, study):
        found, change = connection.execute(query.where(*own)).first(), _left_out(exclusion)
        if found and change != _cells(found, change):
            connection.execute(ratings.update().where(*own), change)
            entry = {
                "item_id": found.item_id,
                "action": "rating left out" if exclusion else "rating counted again",
                "detail": f"“{found.text}”" + (f": {exclusion.category}" if exclusion else ""),
                "changed_at": now(),
            }
            connection.execute(item_history.insert(), entry)
            holders.rebalance(connection, study, [found.item_id])
    return found is not None


def note_seen(connection: Connection, names: Iterable[str], item: Item) -> None:
    """From now on, these people's ratings of the sentence are not blind, in any study."""
    sighting = {"sentence_key": sentence_key(item), "seen_at": now()}
    if rows := [sighting | {"name_key": name_key(name)} for name in names]:
        connection.execute(upsert(connection, sightings).on_conflict_do_nothing(), rows)


def import_ratings(  # OLD NAME
    connection: Connection,
    study: Study,
    imported: Sequence[Any],
    *,
    dry_run: bool = False,
) -> Written:
    """Store ratings from a file, enrolling new raters. Who is excluded stays as it is.

    Call it inside `database.study_transaction`; for a dry run, `database.reading` will do.
    """
    by_rater: dict[str, list[Any]] = defaultdict(list)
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
        holders.rebalance(connection, study, {one.item_id for one in imported})
    return written


def _assign_imported(connection: Connection, rater: Rater, own: list[Any]) -> None:
    states = {one.item_id: AssignmentState.LAPSED for one in own}
    states |= {one.item_id: AssignmentState.DONE for one in own if one.rating.finished}
    insert = upsert(connection, work_tables.assignments)
    connection.execute(
        insert.on_conflict_do_update(
            index_elements=["rater_id", "item_id"],
            set_={"state": AssignmentState.DONE},
            # A rater who is on the item right now finishes it on the Rate page.
            where=(insert.excluded.state == AssignmentState.DONE)
            & (work_tables.assignments.c.state != AssignmentState.OPEN),
        ),
        [
            {"rater_id": rater.id, "item_id": item_id, "state": state, "active_at": now()}
            for item_id, state in states.items()
        ],
    )
