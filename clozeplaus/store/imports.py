"""What an import of ratings needs to know of its raters, and storing what it adds."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from sqlalchemy import Connection, select

from clozeplaus.store import raters, ratings, schema, scores
from clozeplaus.store.assignment.holders import IDS_AT_ONCE, rebalance
from clozeplaus.store.db.database import now, reading, study_transaction, upsert
from clozeplaus.store.items import COUNTED_AGAIN
from clozeplaus.store.ratings import NewRating
from clozeplaus.store.records import AssignmentState, Exclusion, Rater, Study
from clozeplaus.store.schema import assignments, fillers, item_history
from clozeplaus.store.scores import NewScore


@dataclass(slots=True)
class Given:
    """A stored rating. `earlier` has the value and time of each answer that it replaced."""

    value: int
    rated_at: datetime | None
    finished: bool
    is_left_out: bool
    was_counted_again: bool = False
    earlier: tuple[tuple[int, datetime | None], ...] = ()


@dataclass(frozen=True)
class Known:
    """What a study has under a name. `given` goes by the filler's id."""

    rater: Rater | None
    given: dict[int, Given] = field(default_factory=dict)
    is_erased: bool = False


@dataclass(frozen=True)
class RaterRatings:
    """One rater's part of an import. Only a new rater gets the `exclusion`."""

    name: str
    ratings: list[NewRating]
    exclusion: Exclusion | None


def known(study_id: int, names: Iterable[str], *, or_pseudonym: bool) -> dict[str, Known]:
    found = {}
    with reading() as connection:
        for name in names:
            if rater := raters.find(connection, study_id, name, or_pseudonym=or_pseudonym):
                found[name] = Known(rater, _given_by(connection, rater.id))
            else:
                found[name] = Known(None, is_erased=raters.is_erased(connection, study_id, name))
    return found


def add(
    study: Study,
    by_rater: Sequence[RaterRatings],
    new_scores: Sequence[NewScore],
    foreign_models: Collection[str],
) -> None:
    """All or none. No score is replaced. `foreign_models`, unknown here, count as uploaded."""
    with study_transaction(study.id) as (connection, study):
        item_ids = _items_of(connection, {one.filler_id for own in by_rater for one in own.ratings})
        for own in by_rater:
            if not (rater := raters.find(connection, study.id, own.name)):
                rater = raters.enrol(connection, study.id, own.name)
                raters.mark_exclusion(connection, rater.id, own.exclusion)
            ratings.write(connection, rater, own.ratings)
            _assign(connection, rater, own.ratings, item_ids)
        rebalance(connection, study, set(item_ids.values()))
        scores.write(connection, new_scores, replace=False)
        unlisted = sorted(set(foreign_models) - set(scores.roles_in(connection, study.id)))
        scores.set_role(connection, study.id, unlisted, scores.Role.UPLOADED)


def _given_by(connection: Connection, rater_id: int) -> dict[int, Given]:
    given, history = schema.ratings, schema.history
    own = select(given.c.filler_id).where(given.c.rater_id == rater_id)
    state = *given.c["value", "rated_at", "finished"], given.c.left_out.is_not(None)
    found = {key: Given(*rest) for key, *rest in connection.execute(own.add_columns(*state))}
    replaced = own.add_columns(*history.c["value", "rated_at"]).join(history)
    for filler_id, value, rated_at in connection.execute(replaced):
        found[filler_id].earlier += ((value, rated_at),)
    restored = own.join(item_history).where(item_history.c.action == COUNTED_AGAIN)
    for filler_id in connection.scalars(restored):
        found[filler_id].was_counted_again = True
    return found


def _items_of(connection: Connection, filler_ids: Collection[int]) -> dict[int, int]:
    """Read under the study's lock, since a correction moves fillers to another item."""
    ids, found = list(filler_ids), dict[int, int]()
    for start in range(0, len(ids), IDS_AT_ONCE):
        these = fillers.c.id.in_(ids[start : start + IDS_AT_ONCE])
        rows = connection.execute(select(*fillers.c["id", "item_id"]).where(these))
        found |= {row.id: row.item_id for row in rows}
    return found


def _assign(
    connection: Connection, rater: Rater, given: Sequence[NewRating], item_ids: dict[int, int]
) -> None:
    states = {item_ids[one.filler_id]: AssignmentState.LAPSED for one in given}
    states |= {item_ids[one.filler_id]: AssignmentState.DONE for one in given if one.finished}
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
