"""Each item has `raters_per_item` places. Call these inside `database.study_transaction`."""

from sqlalchemy import ColumnElement, Connection, func, select

from clozeplaus.store.db.database import now, upsert
from clozeplaus.store.records import HOLDING, AssignmentState, Study
from clozeplaus.store.schema.rater_tables import assignments, raters
from clozeplaus.store.schema.study_tables import items


def set_state(connection: Connection, rater_id: int, item_id: int, state: AssignmentState) -> None:
    change = {"state": state, "active_at": now()}
    insert = upsert(connection, assignments).on_conflict_do_update(
        index_elements=["rater_id", "item_id"], set_=change
    )
    connection.execute(insert, {"rater_id": rater_id, "item_id": item_id, **change})
    _recount(connection, items.c.id == item_id)


def rebalance(connection: Connection, study: Study) -> None:
    """After a change to many items: count again, and end reservations that are now too many.

    All of an overfull item's reservations end. Their raters retake what room there is.
    """
    in_study = items.c.study_id == study.id
    _recount(connection, in_study)
    overfull = select(items.c.id).where(
        in_study, ~items.c.is_check, items.c.holders > study.raters_per_item
    )
    end = assignments.update().where(
        assignments.c.state == AssignmentState.OPEN, assignments.c.item_id.in_(overfull)
    )
    if connection.execute(end, {"state": AssignmentState.LAPSED}).rowcount:
        _recount(connection, in_study)


def _recount(connection: Connection, which: ColumnElement[bool]) -> None:
    holders = (
        select(func.count())
        .select_from(assignments.join(raters))
        .where(assignments.c.item_id == items.c.id, raters.c.excluded_at.is_(None))
        # Written so that no database is tempted to start from its index on `state`.
        .where(
            assignments.c.state.not_in([state for state in AssignmentState if state not in HOLDING])
        )
        .scalar_subquery()
    )
    connection.execute(items.update().where(which).values(holders=holders))
