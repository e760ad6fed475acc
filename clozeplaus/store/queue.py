"""Which item a rater gets next. Call these inside `database.study_transaction`.

A reservation that has expired, or whose rater has rated nothing, keeps its place until another
rater has nothing else to do. So whoever comes back from a break usually finds their item as they
left it.
"""

from typing import Any

from sqlalchemy import Connection, Select, bindparam, exists, select

from clozeplaus.store import free_items, latin_square, vacancies
from clozeplaus.store.assignments import holders_by_filler, set_state
from clozeplaus.store.rater_records import Participant
from clozeplaus.store.records import Study
from clozeplaus.store.schema.item_tables import fillers, items
from clozeplaus.store.schema.rater_tables import ratings
from clozeplaus.store.schema.work_tables import assignments
from clozeplaus.store.standing import DONE, LAPSED, OPEN, SKIPPED, OwnItems
from clozeplaus.store.vacancies import HAS_ROOM, OWN, UNUSED

FIRST_CHECK_AFTER = 2
CHECK_EVERY = 10

_NEXT_CHECK = vacancies.CHECKS.order_by(items.c.id).limit(1)
_LOST = OWN.add_columns(assignments.c.filler_id, items.c.is_check).where(
    assignments.c.state == LAPSED, ~items.c.retired
)
_LOST_WITH_ROOM = _LOST.where(HAS_ROOM).order_by(assignments.c.item_id)
_OLDEST_UNUSED = (
    vacancies.RESERVED_BY_OTHERS.where(UNUSED).order_by(assignments.c.active_at).limit(1)
)
_RATED = exists().where(
    ratings.c.rater_id == bindparam("rater"), ratings.c.filler_id == fillers.c.id
)
_PARTLY_RATED = OWN.where(
    assignments.c.state == DONE,
    ~items.c.is_check,
    HAS_ROOM,
    exists().where(fillers.c.item_id == items.c.id, ~_RATED),
).limit(1)


class Queue:
    """The items of one study, as they are offered to one rater."""

    def __init__(self, connection: Connection, study: Study, rater: Participant) -> None:
        self._connection, self._study, self._rater = connection, study, rater
        self._bound = vacancies.parameters(study, rater.id)

    def reserve(self) -> bool:
        """Reserve the next item for a rater who has none. False if there is none."""
        own = OwnItems(self._connection, self._bound)
        done, checks_met = own.ordinary[DONE], own.checks[DONE] + own.checks[SKIPPED]
        check_is_due = done >= FIRST_CHECK_AFTER + checks_met * CHECK_EVERY
        has_lost = bool(own.with_room[LAPSED] or own.checks[LAPSED])
        if check_is_due and self._take(self._next_check()):
            return True
        if has_lost and self._retake_any(under_cap=self._under_cap(own)):
            return True
        if self._under_cap(own) and self._take(
            free_items.choose(self._connection, self._study, self._bound)
            or self._take_over()
            or self._partly_rated()
        ):
            return True
        return bool(done or own.ordinary[SKIPPED]) and self._take(self._next_check())

    def retake(self, item_id: int) -> bool:
        """Reserve an item that the rater lost, if it has room or another rater is not using it."""
        query = _LOST.where(items.c.id == item_id)
        lost = self._connection.execute(query, self._bound).first()
        if lost is None or not (
            lost.is_check or self._under_cap(OwnItems(self._connection, self._bound))
        ):
            return False
        return self._retake(*lost) or (
            self._end_unused(item_id, lost.filler_id) and self._retake(*lost)
        )

    def unskip(self) -> int:
        """Offer again the skipped items that still need a rater; return how many those are."""
        skipped = OWN.add_columns(assignments.c.filler_id, items.c.is_check).where(
            assignments.c.state == SKIPPED, ~items.c.retired, items.c.is_check | HAS_ROOM
        )
        rows = self._connection.execute(skipped, self._bound).all()
        again = [row.item_id for row in rows if self._has_room(*row)]
        for item_id in again:
            set_state(self._connection, self._rater.id, item_id, LAPSED)
        return len(again)

    def _under_cap(self, own: OwnItems) -> bool:
        return self._study.cap is None or own.ordinary[DONE] < self._study.cap

    def _next_check(self) -> int | None:
        return self._first(_NEXT_CHECK)

    def _retake_any(self, *, under_cap: bool) -> bool:
        lost = self._connection.execute(_LOST_WITH_ROOM, self._bound).all()
        return any(self._retake(*one) for one in lost if under_cap or one.is_check)

    def _retake(self, item_id: int, filler_id: int | None, is_check: bool) -> bool:
        return self._has_room(item_id, filler_id, is_check) and self._take(item_id, filler_id)

    def _has_room(self, item_id: int, filler_id: int | None, is_check: bool) -> bool:
        if is_check:
            return True
        holders = holders_by_filler(self._connection, item_id)
        one_filler = filler_id if self._study.latin_square else None
        held = holders[one_filler] if one_filler else min(holders.values())
        return held < self._study.raters_per_item

    def _take_over(self) -> int | None:
        unused = self._connection.execute(_OLDEST_UNUSED, self._bound).first()
        if unused is None:
            return None
        set_state(self._connection, unused.rater_id, unused.item_id, LAPSED)
        return int(unused.item_id)

    def _end_unused(self, item_id: int, filler_id: int | None) -> bool:
        reserved = select(assignments.c.rater_id).filter_by(
            item_id=item_id, state=OPEN, filler_id=filler_id
        )
        oldest = reserved.where(UNUSED).order_by(assignments.c.active_at).limit(1)
        if holder := self._connection.scalar(oldest, self._bound):
            set_state(self._connection, holder, item_id, LAPSED)
        return holder is not None

    def _partly_rated(self) -> int | None:
        """A finished item with a filler that was added later, or that an import did not rate."""
        return None if self._study.latin_square else self._first(_PARTLY_RATED)

    def _first(self, query: Select[Any]) -> int | None:
        item_id: int | None = self._connection.scalar(query, self._bound)
        return item_id

    def _take(self, item_id: int | None, filler_id: int | None = None) -> bool:
        if item_id is None:
            return False
        if not self._study.latin_square:
            filler_id = None
        elif filler_id is None:
            filler_id = latin_square.filler_for(self._connection, self._study, self._rater, item_id)
        set_state(self._connection, self._rater.id, item_id, OPEN, filler_id=filler_id)
        return True
