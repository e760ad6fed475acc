"""Who holds a place on which item. Call these inside `database.study_transaction`.

Each filler needs `raters_per_item` raters, plus its item's `extra_raters`. A filler's holders are
the raters whose rating of it counts, and those who have reserved it. `items.holders` keeps the
lowest such count among the item's fillers, less the extra raters, so an item has room exactly
while `holders < raters_per_item`. An item with no fillers is held by those who type a word for it.

Statements that run at every press are built once, since building one costs more than running it.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from sqlalchemy import ColumnElement, Connection, bindparam, case, exists, func, select

from clozeplaus.store import counted
from clozeplaus.store.db.database import INSERTS, now
from clozeplaus.store.records import AssignmentState, Study
from clozeplaus.store.schema import assignments, fillers, items, raters, ratings, studies

DONE, OPEN = AssignmentState.DONE, AssignmentState.OPEN
SKIPPED, LAPSED = AssignmentState.SKIPPED, AssignmentState.LAPSED

IDS_AT_ONCE = 5_000  # well inside both databases' limits on parameters
# The holders of an item that nobody is to get. No study has room for so many, so the queue's index
# skips it.
_UNAVAILABLE = 2**30


def state_is(state: AssignmentState) -> ColumnElement[bool]:
    """`state = ...` in a form that keeps the database from starting at its index on `state`."""
    return assignments.c.state.concat("") == state


_COUNTED = (
    select(func.count())
    .select_from(ratings)
    .where(ratings.c.filler_id == fillers.c.id, counted.USABLE)
    .correlate(fillers)
    .scalar_subquery()
)
_RATED_EARLIER = exists().where(
    ratings.c.rater_id == assignments.c.rater_id,
    ratings.c.filler_id == fillers.c.id,
    ratings.c.finished,
)
_RESERVED = (
    select(func.count())
    .select_from(assignments)
    .where(assignments.c.item_id == fillers.c.item_id, state_is(OPEN))
    .where(func.coalesce(assignments.c.filler_id, fillers.c.id) == fillers.c.id)
    .where(~_RATED_EARLIER.correlate(assignments, fillers))
    .correlate(fillers)
    .scalar_subquery()
)
_LOWEST = select(func.min(_COUNTED + _RESERVED)).where(fillers.c.item_id == items.c.id)
_GIVING_WORDS = (
    select(func.count())
    .select_from(assignments.join(raters))
    .where(assignments.c.item_id == items.c.id, state_is(OPEN) | state_is(DONE))
    .where(counted.RATER_COUNTS)
)
_ASKS_WORDS = select(studies.c.own_word).where(studies.c.id == items.c.study_id)
_OF_ITEM = func.coalesce(
    _LOWEST.correlate(items).scalar_subquery(),
    case(
        (
            _ASKS_WORDS.correlate(items).scalar_subquery(),
            _GIVING_WORDS.correlate(items).scalar_subquery(),
        ),
        else_=_UNAVAILABLE,
    ),
)
_RECOUNT = (
    items.update()
    .where(~items.c.is_check)
    .values(holders=case((items.c.retired, _UNAVAILABLE), else_=_OF_ITEM - items.c.extra_raters))
)
_RECOUNT_ONE = _RECOUNT.where(items.c.id == bindparam("item"))
_BY_FILLER = (
    select(
        items.c.id,
        fillers.c.id,
        case(
            (fillers.c.id.is_(None), items.c.holders),
            else_=_COUNTED + _RESERVED - items.c.extra_raters,
        ),
    )
    .select_from(items.outerjoin(fillers))
    .where(items.c.id.in_(bindparam("items", expanding=True)))
    .order_by(fillers.c.id)
)
_UPDATE = assignments.update().where(
    assignments.c.rater_id == bindparam("rater"), assignments.c.item_id == bindparam("item")
)
_INSERTS = {dialect: insert(assignments) for dialect, insert in INSERTS.items()}
_RESERVE = {
    dialect: insert.on_conflict_do_update(
        index_elements=["rater_id", "item_id"],
        set_={name: insert.excluded[name] for name in ("state", "active_at", "filler_id")},
    )
    for dialect, insert in _INSERTS.items()
}
_INSERT = assignments.insert()
_FINISH = (
    ratings.update()
    .where(ratings.c.rater_id == bindparam("rater"))
    .where(ratings.c.filler_id.in_(select(fillers.c.id).filter_by(item_id=bindparam("item"))))
    .values(finished=True)
    .returning(ratings.c.left_out)
)


def reserve(connection: Connection, rater_id: int, item_id: int, filler_id: int | None) -> None:
    """The whole item, or in a Latin square one filler."""
    row = {"rater_id": rater_id, "item_id": item_id, "filler_id": filler_id}
    connection.execute(_RESERVE[connection.dialect.name], row | {"state": OPEN, "active_at": now()})
    connection.execute(_RECOUNT_ONE, {"item": item_id})


def finish(connection: Connection, rater_id: int, item_id: int) -> None:
    """End a reservation whose ratings are all given. They count now, and hold its place."""
    which = {"rater": rater_id, "item": item_id}
    connection.execute(_UPDATE, which | {"state": DONE, "active_at": now()})
    if any(connection.scalars(_FINISH, which).all()):  # one that is left out holds no place
        connection.execute(_RECOUNT_ONE, {"item": item_id})


def set_state(connection: Connection, rater_id: int, item_id: int, state: AssignmentState) -> None:
    """Any other change, also for a rater who has not had the item."""
    which, change = {"rater": rater_id, "item": item_id}, {"state": state, "active_at": now()}
    if not connection.execute(_UPDATE, which | change).rowcount:
        connection.execute(_INSERT, {"rater_id": rater_id, "item_id": item_id} | change)
    if state is DONE:
        connection.execute(_FINISH, which).all()
    connection.execute(_RECOUNT_ONE, {"item": item_id})


def renew(connection: Connection, rater_id: int, item_id: int) -> None:
    """Start the reservation's time again."""
    connection.execute(_UPDATE, {"rater": rater_id, "item": item_id, "active_at": now()})


def by_filler(connection: Connection, item_ids: Sequence[int]) -> dict[int, dict[int | None, int]]:
    """For each item, its fillers' holders in stored order, less the item's extra raters.

    An item with no fillers has its own, under None.
    """
    found: dict[int, dict[int | None, int]] = defaultdict(dict)
    for item_id, filler_id, held in connection.execute(_BY_FILLER, {"items": item_ids}):
        found[item_id][filler_id] = held
    return found


def items_of(connection: Connection, rater_id: int) -> list[int]:
    return list(connection.scalars(select(assignments.c.item_id).filter_by(rater_id=rater_id)))


def rebalance(connection: Connection, study: Study, item_ids: Iterable[int] | None = None) -> None:
    """Count these items' holders again, or all items', and end reservations that no longer fit.

    All of an overfull item's reservations end. Their raters retake what room there is.
    """
    if item_ids is None:
        _rebalance(connection, study, items.c.study_id == study.id)
        return
    ids = list(item_ids)
    for start in range(0, len(ids), IDS_AT_ONCE):
        _rebalance(connection, study, items.c.id.in_(ids[start : start + IDS_AT_ONCE]))


def _rebalance(connection: Connection, study: Study, which: ColumnElement[bool]) -> None:
    connection.execute(_RECOUNT.where(which))
    has_fillers = exists().where(fillers.c.item_id == items.c.id).correlate(items)
    unfit = (
        items.c.retired
        | (~items.c.is_check & (items.c.holders > study.raters_per_item))
        | (has_fillers & (assignments.c.filler_id.is_(None) == study.latin_square))
    )
    end = assignments.update().where(
        assignments.c.state == OPEN,
        exists().where(items.c.id == assignments.c.item_id, which, unfit),
    )
    ended = end.values(state=LAPSED).returning(assignments.c.item_id)
    for item_id in set(connection.scalars(ended)):
        connection.execute(_RECOUNT_ONE, {"item": item_id})
