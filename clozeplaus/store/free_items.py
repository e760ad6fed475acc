"""The order in which a rater gets the items that have room.

A level is a number of holders. Each query is a short walk in the index on it, however many items
are free.
"""

import random
from typing import Any

from sqlalchemy import ColumnElement, Connection, bindparam, func, select

from clozeplaus.store.assignments import state_is
from clozeplaus.store.records import AssignmentState, Study
from clozeplaus.store.schema.item_tables import items
from clozeplaus.store.schema.work_tables import assignments
from clozeplaus.store.vacancies import FREE, NEW_TO_RATER, ORDINARY

_CANDIDATES = 200  # so many neighbouring items are looked at, where a choice needs several

_HIGHEST_LEVEL = FREE.with_only_columns(items.c.holders).order_by(items.c.holders.desc()).limit(1)
_EMPTIEST = FREE.add_columns(items.c.holders).order_by(items.c.holders, items.c.id).limit(1)
_AT_LEVEL = select(items.c.id).where(ORDINARY, items.c.holders == bindparam("level"))
_FIRST_AT_LEVEL = _AT_LEVEL.where(NEW_TO_RATER).order_by(items.c.id).limit(1)
_LAST_AT_LEVEL = _AT_LEVEL.order_by(items.c.id.desc()).limit(1)
_RATERS = select(func.count()).where(
    assignments.c.item_id == items.c.id,
    state_is(AssignmentState.OPEN) | state_is(AssignmentState.DONE),
)
_FROM_START = (
    _AT_LEVEL.add_columns(_RATERS.scalar_subquery())
    .where(items.c.id >= bindparam("start"), NEW_TO_RATER)
    .order_by(items.c.id)
    .limit(_CANDIDATES)
)


def choose(connection: Connection, study: Study, bound: dict[str, Any]) -> int | None:
    """`bound` is `vacancies.parameters`."""
    # Completing items one by one shows from the start whether raters agree. Under a cap, though,
    # it can leave the last items with too few raters who have room for them.
    if study.cap is None and not study.random_order:
        level = connection.scalar(_HIGHEST_LEVEL, bound)
        return (
            None if level is None else connection.scalar(_FIRST_AT_LEVEL, bound | {"level": level})
        )
    emptiest = connection.execute(_EMPTIEST, bound).first()
    if emptiest is None:
        return None
    # In a Latin square, items with the same `holders` can have different numbers of raters.
    spread = study.latin_square and study.cap is not None
    if not spread and not study.random_order:
        return int(emptiest.id)
    raters = _candidates(connection, bound | {"level": emptiest.holders}, emptiest.id, study)
    fewest = min(raters.values())
    ids = sorted(one for one, count in raters.items() if count == fewest or not spread)
    return random.choice(ids) if study.random_order else ids[0]


def among_first(study_id: int, number: int) -> ColumnElement[bool]:
    """Whether an item is one of the first `number` that the study offers, checks apart."""
    first = items.alias()
    offered = select(first.c.id).filter_by(study_id=study_id, is_check=False, retired=False)
    return items.c.id.in_(offered.order_by(first.c.id).limit(number))


def _candidates(
    connection: Connection, bound: dict[str, Any], first: int, study: Study
) -> dict[int, int]:
    """By id, the number of raters of some free items: the first, or those from a random id on."""
    start = first
    if study.random_order:
        start = random.randint(first, connection.scalar(_LAST_AT_LEVEL, bound) or first)
    found: dict[int, int] = dict(connection.execute(_FROM_START, bound | {"start": start}).all())
    if len(found) < _CANDIDATES and start > first:
        found.update(connection.execute(_FROM_START, bound | {"start": first}).all())
    return found
