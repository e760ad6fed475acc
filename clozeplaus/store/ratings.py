"""Writing ratings, with where each came from, its history, and whether it was blind."""

from collections.abc import Iterable, Sequence
from dataclasses import KW_ONLY, dataclass
from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import Connection, Row, bindparam, exists, select

from clozeplaus.items import Item
from clozeplaus.names import name_key
from clozeplaus.store.assignment import holders
from clozeplaus.store.db.database import now, study_transaction, upsert
from clozeplaus.store.items import COUNTED_AGAIN, LEFT_OUT, log_change
from clozeplaus.store.records import Exclusion, Rater
from clozeplaus.store.schema import fillers, history, items, ratings, sightings
from clozeplaus.store.wordings import sentence_key

_Stored = Row[*tuple[Any, ...]]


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
    rules_version: int | None,
) -> None:
    """`write` for the usual press, in one statement: a first rating, given now, on an open item."""
    row = {"rater_id": rater.id, "value": value, "seconds": seconds, "rated_at": now()}
    bound = {"filler": filler_id, "name": name_key(rater.name), "rules_version": rules_version}
    connection.execute(_INSERT_UNFINISHED, row | bound)


def write(connection: Connection, rater: Rater, given: Sequence[NewRating]) -> None:
    """Insert or replace one rater's ratings of distinct fillers.

    The same value again keeps its time, origin and blindness. A rating that is finished or left
    out stays so. A file replaces a rating only as `file_replaces` says.
    """
    for start in range(0, len(given), holders.IDS_AT_ONCE):
        _write(connection, rater, given[start : start + holders.IDS_AT_ONCE])


def file_replaces(time: datetime | None, stored_time: datetime | None) -> bool:
    """Whether a file's rating of this `time` replaces another value that is stored.

    A later one does. One with no time corrects only an earlier file that had none either.
    """
    return stored_time is None or (time is not None and time > stored_time)


def _write(connection: Connection, rater: Rater, given: Sequence[NewRating]) -> None:
    bound = {
        "rater": rater.id,
        "name": name_key(rater.name),
        "fillers": [one.filler_id for one in given],
    }
    stored = {row.filler_id: row for row in connection.execute(_STORED, bound)}
    new, changed, replaced = [], [], []
    for one in given:
        old = stored[one.filler_id]
        differs = old.id is not None and old.value != one.value
        from_file = one.origin is Origin.IMPORT
        if differs and from_file and not file_replaces(one.rated_at, old.rated_at):
            continue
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
        if rows:
            connection.execute(statement, rows)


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
    """Leave one rating out, or with None count it again. False if there is none."""
    own = ratings.c.rater_id == rater.id, ratings.c.filler_id == filler_id
    query = select(*fillers.c["item_id", "text"], *ratings.c["id", *_MARKS]).join_from(
        ratings, fillers
    )
    with study_transaction(rater.study_id) as (connection, study):
        found, change = connection.execute(query.where(*own)).first(), _left_out(exclusion)
        if found and change != _cells(found, change):
            connection.execute(ratings.update().where(*own), change)
            action = LEFT_OUT if exclusion else COUNTED_AGAIN
            log_change(connection, [found.item_id], action, f"“{found.text}”", rating_id=found.id)
            holders.rebalance(connection, study, [found.item_id])
    return found is not None


def note_seen(connection: Connection, names: Iterable[str], item: Item) -> None:
    """From now on, these people's ratings of the sentence are not blind, in any study."""
    sighting = {"sentence_key": sentence_key(item), "seen_at": now()}
    if rows := [sighting | {"name_key": name_key(name)} for name in names]:
        connection.execute(upsert(connection, sightings).on_conflict_do_nothing(), rows)
