"""How far a rater is."""

from collections import Counter
from typing import Any

from sqlalchemy import Connection, case, func, select

from clozeplaus.store import vacancies
from clozeplaus.store.rater_records import Standing
from clozeplaus.store.records import AssignmentState, Rater, Study
from clozeplaus.store.schema.item_tables import items
from clozeplaus.store.schema.work_tables import assignments
from clozeplaus.store.vacancies import HAS_ROOM

DONE, OPEN = AssignmentState.DONE, AssignmentState.OPEN
SKIPPED, LAPSED = AssignmentState.SKIPPED, AssignmentState.LAPSED

_MANY, _RECOUNT_EVERY = 1_000, 20

_OWN = (
    vacancies.OWN.with_only_columns(
        items.c.is_check,
        assignments.c.state,
        func.count(),
        func.count(case((HAS_ROOM, 1))),
    )
    # Finished work stays done when its item is retired.
    .where(~items.c.retired | (assignments.c.state == DONE))
    .group_by(items.c.is_check, assignments.c.state)
)
_RESERVED = vacancies.RESERVED_BY_OTHERS.with_only_columns(
    func.count(assignments.c.item_id.distinct())
)
_IN_STUDY = select(
    # Counted in the index alone. The rater's own items are subtracted afterwards.
    select(func.count()).where(vacancies.ORDINARY, HAS_ROOM).scalar_subquery(),
    vacancies.CHECKS.with_only_columns(func.count(items.c.id)).scalar_subquery(),
    _RESERVED.scalar_subquery(),
    _RESERVED.where(vacancies.UNUSED).scalar_subquery(),
)


class OwnItems:
    """The numbers of a rater's ordinary items and checks, by state."""

    def __init__(self, connection: Connection, parameters: dict[str, Any]) -> None:
        self.ordinary: Counter[str] = Counter()
        self.with_room: Counter[str] = Counter()
        self.checks: Counter[str] = Counter()
        for is_check, state, count, with_room in connection.execute(_OWN, parameters):
            if is_check:
                self.checks[state] = count
            else:
                self.ordinary[state], self.with_room[state] = count, with_room


def read(connection: Connection, study: Study, rater: Rater, last_total: int = 0) -> Standing:
    """While very many items are left, `last_total` stands in for most counts of the free ones.

    That count is the one cost of a press that would grow with the study.
    """
    parameters = vacancies.parameters(study, rater.id)
    own = OwnItems(connection, parameters)
    done, skipped = own.ordinary[DONE], own.ordinary[SKIPPED]
    if rater.excluded:
        return Standing(done + own.checks[DONE], left=0, skipped=0, waiting=0)
    all_done, all_skipped = done + own.checks[DONE], skipped + own.checks[SKIPPED]
    if (left := last_total - all_done - all_skipped) > _MANY and all_done % _RECOUNT_EVERY:
        return Standing(all_done, left, all_skipped, waiting=0)
    with_room, checks, reserved, unused = connection.execute(_IN_STUDY, parameters).one()
    taken_before = own.with_room.total() - own.with_room[LAPSED]
    left = with_room - taken_before + unused + own.ordinary[OPEN]
    waiting = reserved - unused
    if study.cap is not None:
        room = max(study.cap - done, 0)
        left, waiting = min(left, room), min(waiting, room)
        skipped = min(skipped, room - left)
    if done or left or skipped:
        left += checks + own.checks[OPEN]
    return Standing(all_done, left, skipped + own.checks[SKIPPED], waiting)
