"""Writing ratings, with their history and whether they were blind."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from sqlalchemy import Connection, bindparam, select

from clozeplaus.items import Item
from clozeplaus.results import Result
from clozeplaus.store import items, raters, scores
from clozeplaus.store.assignments import rebalance, set_state
from clozeplaus.store.db.database import now, study_transaction, upsert, writing
from clozeplaus.store.keys import name_key, sentence_key
from clozeplaus.store.records import AssignmentState, ImportedRating, NewRating, NewScore, Rater
from clozeplaus.store.schema import study_tables
from clozeplaus.store.schema.rater_tables import assignments, history, ratings, sightings
from clozeplaus.store.schema.study_tables import fillers

_IDS_AT_ONCE = 5_000  # well inside both databases' limits on parameters


def note_seen(name: str, item: Item) -> None:
    with writing() as connection:
        _note_seen(connection, name, item)


def save_seen(
    study_id: int, name: str, item: Item, values: Mapping[str, int], result: Result
) -> None:
    """Ratings by filler text, given in sight of `result`, which is stored with them."""
    with study_transaction(study_id) as (connection, _):
        _note_seen(connection, name, item)
        rater = raters.enrol(connection, study_id, name)
        ids = items.merge(connection, study_id, item)
        write(connection, rater, [NewRating(ids[text][1], values[text], False) for text in values])
        for item_id in {ids[text][0] for text in values}:
            set_state(connection, rater.id, item_id, AssignmentState.DONE)
        scores.write(connection, scores.of_result([ids[text][1] for text in item.fillers], result))


def add_imported(
    study_id: int, imported: Sequence[ImportedRating], known_scores: Sequence[NewScore]
) -> int:
    """All or none. Returns how many ratings were new or changed."""
    by_rater: dict[str, list[ImportedRating]] = defaultdict(list)
    for one in imported:
        by_rater[name_key(one.rater)].append(one)
    changed = 0
    with study_transaction(study_id) as (connection, study):
        for own in by_rater.values():
            rater = raters.enrol(connection, study_id, own[0].rater)
            changed += write(connection, rater, [one.rating for one in own])
            _assign_imported(connection, rater, own)
            reason = next((one.exclusion_reason for one in own if one.exclusion_reason), None)
            if reason and not rater.excluded:
                raters.mark_exclusion(connection, rater.id, reason)
        scores.write(connection, known_scores, replace=False)
        rebalance(connection, study)
    return changed


def _assign_imported(connection: Connection, rater: Rater, own: list[ImportedRating]) -> None:
    states = {
        one.item_id: AssignmentState.LAPSED if one.unfinished else AssignmentState.DONE
        for one in own
    }
    insert = upsert(connection, assignments)
    connection.execute(
        insert.on_conflict_do_update(
            index_elements=["rater_id", "item_id"],
            set_={"state": AssignmentState.DONE},
            # A rater who is on the item right now finishes it here.
            where=(insert.excluded.state == AssignmentState.DONE)
            & (assignments.c.state != AssignmentState.OPEN),
        ),
        [
            {"rater_id": rater.id, "item_id": item_id, "state": state, "active_at": now()}
            for item_id, state in states.items()
        ],
    )


def write(connection: Connection, rater: Rater, given: Sequence[NewRating]) -> int:
    """Insert or replace one rater's ratings of distinct fillers; return how many changed.

    The same value again changes nothing, so a rating that was given blind stays blind.
    """
    return sum(
        _write(connection, rater, given[start : start + _IDS_AT_ONCE])
        for start in range(0, len(given), _IDS_AT_ONCE)
    )


def _write(connection: Connection, rater: Rater, given: Sequence[NewRating]) -> int:
    moment, ids = now(), [one.filler_id for one in given]
    earlier = select(ratings).where(ratings.c.rater_id == rater.id, ratings.c.filler_id.in_(ids))
    before = {row.filler_id: row for row in connection.execute(earlier)}
    sighted = (
        select(fillers.c.id, sightings.c.seen_at)
        .join_from(fillers, study_tables.items)
        .join(sightings, sightings.c.sentence_key == study_tables.items.c.sentence_key)
        .where(sightings.c.name_key == name_key(rater.name), fillers.c.id.in_(ids))
    )
    seen = {row.id: row.seen_at for row in connection.execute(sighted)}
    new, replacing, replaced = [], [], []
    for one in given:
        rated_at, old = one.rated_at or moment, before.get(one.filler_id)
        blind = one.blind and not (one.filler_id in seen and seen[one.filler_id] <= rated_at)
        values = {"value": one.value, "blind": blind, "rated_at": rated_at}
        if old is None:
            owners = {"rater_id": rater.id, "filler_id": one.filler_id}
            new.append(values | owners | {"seconds": one.seconds})
        elif old.value != one.value:
            replacing.append(values | {"rating_id": old.id})
            kept = {name: getattr(old, name) for name in values}
            replaced.append(kept | {"rating_id": old.id, "replaced_at": moment})
    if new:
        connection.execute(ratings.insert(), new)
    if replacing:
        connection.execute(history.insert(), replaced)
        update = ratings.update().where(ratings.c.id == bindparam("rating_id"))
        connection.execute(update, replacing)
    return len(new) + len(replacing)


def _note_seen(connection: Connection, name: str, item: Item) -> None:
    connection.execute(
        upsert(connection, sightings).on_conflict_do_nothing(),
        {"name_key": name_key(name), "sentence_key": sentence_key(item), "seen_at": now()},
    )
