"""What the Score page stores: items, ratings given in sight of the scores, and who saw those."""

from collections.abc import Mapping, Sequence

from sqlalchemy import Connection, exists, select

from clozeplaus.items import Item
from clozeplaus.results import Result
from clozeplaus.store import corrections, raters, ratings, schema, scores
from clozeplaus.store.assignment import holders
from clozeplaus.store.db.database import reading, study_transaction, writing
from clozeplaus.store.ratings import NewRating, Origin
from clozeplaus.store.records import AssignmentState
from clozeplaus.store.schema import fillers

_given, _assigned = schema.ratings, schema.assignments


def note_seen(name: str, item: Item) -> None:
    with writing() as connection:
        ratings.note_seen(connection, [name], item)


def of_rater(study_id: int, name: str, item: Item) -> dict[str, int]:
    """By filler text, this rater's ratings of the item's fillers."""
    with reading() as connection:
        rater = raters.find(connection, study_id, name)
        if rater is None:
            return {}
        ids = {
            one: text for text, (_, one) in corrections.located(connection, study_id, item).items()
        }
        own = select(*_given.c["filler_id", "value"]).filter_by(rater_id=rater.id)
        rows = connection.execute(own.where(_given.c.filler_id.in_(ids)))
        return {ids[filler_id]: value for filler_id, value in rows}


def send(study_id: int, item: Item) -> tuple[int, bool]:
    """Add what the study lacks of the item. Returns how many fillers, and if it had the text."""
    with study_transaction(study_id) as (connection, study):
        had_text = bool(corrections.with_same_text(connection, study_id, item))
        before = len(corrections.located(connection, study_id, item))
        return len(corrections.merge(connection, study, item)) - before, had_text


def save(
    study_id: int,
    name: str,
    item: Item,
    given: Mapping[str, int],
    cleared: Sequence[str],
    result: Result,
) -> None:
    """Store ratings by filler text and delete those of the `cleared` fillers.

    `result` supplies the scores that the study lacks.
    """
    with study_transaction(study_id) as (connection, study):
        ratings.note_seen(connection, [name], item)
        rater = raters.enrol(connection, study_id, name)
        ids = corrections.merge(connection, study, item)
        new = [
            NewRating(ids[text][1], value, origin=Origin.SCORE, blind=False)
            for text, value in given.items()
        ]
        ratings.write(connection, rater, new)
        own = _given.delete().filter_by(rater_id=rater.id)
        connection.execute(own.where(_given.c.filler_id.in_([ids[text][1] for text in cleared])))
        for item_id in {ids[text][0] for text in given}:
            holders.set_state(connection, rater.id, item_id, AssignmentState.DONE)
        item_ids = {item_id for item_id, _ in ids.values()}
        _unassign_unrated(connection, rater.id, item_ids)
        holders.rebalance(connection, study, item_ids)
        filler_ids = [ids[text][1] for text in item.fillers]
        scores.write(connection, scores.of_result(filler_ids, result), replace=False)


def _unassign_unrated(connection: Connection, rater_id: int, item_ids: set[int]) -> None:
    rated = exists().where(
        _given.c.rater_id == rater_id,
        _given.c.filler_id == fillers.c.id,
        fillers.c.item_id == _assigned.c.item_id,
    )
    finished = _assigned.delete().filter_by(rater_id=rater_id, state=AssignmentState.DONE)
    connection.execute(finished.where(_assigned.c.item_id.in_(item_ids), ~rated))
