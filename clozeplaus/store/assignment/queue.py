"""Which item a rater gets next, and how far they are. Use it inside `database.study_transaction`.

A reservation that has expired, or whose rater has given nothing, keeps its place until another
rater has nothing else to do. So whoever comes back from a break usually finds their item as they
left it.

A level is a number of holders. Finding a free item is a short walk in the index on it, however many
items are free.
"""

import math
import random
from collections import Counter
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import cached_property
from typing import Any

from sqlalchemy import (
    Boolean,
    Connection,
    DateTime,
    Integer,
    Select,
    bindparam,
    case,
    exists,
    false,
    func,
    select,
    true,
)

from clozeplaus.store.assignment import holders, latin_square
from clozeplaus.store.assignment.holders import DONE, LAPSED, OPEN, SKIPPED, set_state
from clozeplaus.store.assignment.latin_square import LatinSquare
from clozeplaus.store.db.database import now
from clozeplaus.store.records import Study
from clozeplaus.store.schema import assignments, fillers, items, own_words, ratings

FIRST_CHECK_AFTER = 2
CHECK_EVERY = 10
EVERYBODY = 10_000  # from so many raters for each item, all raters get the items in stored order

_NEIGHBOURS = 200  # a random item is drawn from so many, which start at a random id
_MANY_LEFT, _RECOUNT_EVERY = 1_000, 20

_IN_STUDY = items.c.study_id == bindparam("study")
_ORDINARY = _IN_STUDY & (items.c.is_check == false())
_HAS_ROOM = items.c.holders < bindparam("k")
_own = assignments.alias("own")
# An item that the rater lost can be theirs again. In a Latin square only its same filler can, so
# there it comes back through `_LOST` alone.
_NEW_TO_RATER = ~exists().where(
    _own.c.rater_id == bindparam("rater"),
    _own.c.item_id == items.c.id,
    (_own.c.state != LAPSED) | bindparam("latin_square", type_=Boolean),
).correlate(items)

# Items with room.
_FREE = select(items.c.id).where(_ORDINARY, _HAS_ROOM, _NEW_TO_RATER)
_HOW_MANY = bindparam("many", type_=Integer)
_FIRST_FREE = _FREE.order_by(items.c.id).limit(_HOW_MANY)
_EMPTIEST = _FREE.order_by(items.c.holders, items.c.id).limit(_HOW_MANY)
_LEVELS = _FREE.with_only_columns(items.c.holders).limit(1)
_HIGHEST_LEVEL = _LEVELS.order_by(items.c.holders.desc()).correlate(None).scalar_subquery()
_FULLEST = (
    select(items.c.id)
    .where(_ORDINARY, items.c.holders == _HIGHEST_LEVEL, _NEW_TO_RATER)
    .order_by(items.c.id)
    .limit(_HOW_MANY)
)
_LOWEST_LEVEL = _LEVELS.order_by(items.c.holders)
_AT_LEVEL = select(items.c.id).where(_ORDINARY, items.c.holders == bindparam("level"))
_ENDS_OF_LEVEL = select(
    _AT_LEVEL.order_by(items.c.id).limit(1).scalar_subquery(),
    _AT_LEVEL.order_by(items.c.id.desc()).limit(1).scalar_subquery(),
)
_FROM_START = (
    _AT_LEVEL.where(items.c.id >= bindparam("start"), _NEW_TO_RATER)
    .order_by(items.c.id)
    .limit(_HOW_MANY)
)
_CHECKS = select(items.c.id).where(
    _IN_STUDY, items.c.is_check == true(), ~items.c.retired, _NEW_TO_RATER
)
_NEXT_CHECK = _CHECKS.order_by(items.c.id).limit(1)

# The rater's own items.
_OWN = select(assignments.c.item_id).join(items).where(assignments.c.rater_id == bindparam("rater"))
_OWN_PLACES = _OWN.add_columns(assignments.c.filler_id, items.c.is_check).where(~items.c.retired)
_LOST = _OWN_PLACES.where(assignments.c.state == LAPSED)
_LOST_WITH_ROOM = _LOST.where(_HAS_ROOM).order_by(assignments.c.item_id)
_SKIPPED_WITH_ROOM = _OWN_PLACES.where(assignments.c.state == SKIPPED, items.c.is_check | _HAS_ROOM)
_RATED = exists().where(
    ratings.c.rater_id == bindparam("rater"), ratings.c.filler_id == fillers.c.id
)
# A finished item with a filler that was added later, or that an import did not rate.
_PARTLY_RATED = _OWN.where(
    assignments.c.state == DONE,
    ~items.c.is_check,
    _HAS_ROOM,
    exists().where(fillers.c.item_id == items.c.id, ~_RATED),
).limit(1)
_OWN_COUNTS = (
    _OWN.with_only_columns(
        items.c.is_check, assignments.c.state, func.count(), func.count(case((_HAS_ROOM, 1)))
    )
    # Finished work stays done when its item is retired.
    .where(~items.c.retired | (assignments.c.state == DONE))
    .group_by(items.c.is_check, assignments.c.state)
)

# Other raters' reservations. One may be taken over if it has expired or its rater has only looked.
_UNUSED = (assignments.c.active_at <= bindparam("expiry", type_=DateTime)) | (
    ~exists().where(ratings.c.rater_id == assignments.c.rater_id)
    & ~exists().where(own_words.c.rater_id == assignments.c.rater_id)
)
# Those of full items that this rater could rate. The item is tested for each reservation, since
# with a join SQLite may walk through all the items.
_RESERVED = select(assignments.c.rater_id, assignments.c.item_id).where(
    assignments.c.state == OPEN,
    exists().where(
        items.c.id == assignments.c.item_id,
        items.c.study_id + 0 == bindparam("study"),
        ~items.c.is_check,
        ~_HAS_ROOM,
        _NEW_TO_RATER,
    ),
)
_OLDEST_UNUSED = _RESERVED.where(_UNUSED).order_by(assignments.c.active_at).limit(1)
_RESERVED_ITEMS = _RESERVED.with_only_columns(func.count(assignments.c.item_id.distinct()))
_SUPPLY = select(
    # Counted in the index alone. The rater's own items are subtracted afterwards.
    select(func.count()).where(_ORDINARY, _HAS_ROOM).scalar_subquery(),
    _CHECKS.with_only_columns(func.count(items.c.id)).scalar_subquery(),
    _RESERVED_ITEMS.scalar_subquery(),
    _RESERVED_ITEMS.where(_UNUSED).scalar_subquery(),
)

_Offer = tuple[int, int | None]  # an item and, in a Latin square, its filler, if that is settled


@dataclass(frozen=True)
class Standing:
    """How far a rater is, in items, checks included.

    `left` falls as other raters take items. `waiting` ones are reserved by others and may come
    free. `skipped` leaves out those that the cap has no room for. Of them, the `returnable` ones
    still need a rater; that is counted only at the end.
    """

    done: int
    left: int = 0
    skipped: int = 0
    waiting: int = 0
    returnable: int = 0

    @property
    def total(self) -> int:
        return self.done + self.skipped + self.left

    def short_of_code(self, study: Study) -> int:
        """How many more items earn the completion code. Those that others finished do not count."""
        needed = math.ceil((self.done + self.returnable) * study.required_percent / 100)
        return max(max(needed, 1) - self.done, 0)


class _OwnCounts:
    """The numbers of a rater's ordinary items and checks, by state."""

    def __init__(self, connection: Connection, bound: dict[str, Any]) -> None:
        self.ordinary: Counter[str] = Counter()
        self.with_room: Counter[str] = Counter()
        self.checks: Counter[str] = Counter()
        for is_check, state, count, with_room in connection.execute(_OWN_COUNTS, bound):
            if is_check:
                self.checks[state] = count
            else:
                self.ordinary[state], self.with_room[state] = count, with_room


class Queue:
    """The items of one study, as they are offered to one rater.

    It reads what the rater has finished and skipped once, so make a new one when that changes.
    """

    def __init__(self, connection: Connection, study: Study, rater_id: int) -> None:
        self._connection, self._study, self._rater_id = connection, study, rater_id
        self._bound = {
            "study": study.id,
            "rater": rater_id,
            "k": study.raters_per_item,
            "latin_square": study.latin_square,
            "expiry": now() - timedelta(minutes=study.reservation_minutes),
        }

    def reserve(self) -> int | None:
        """Reserve the next item for a rater who has none, and return its id."""
        own = self._own
        done, checks_met = own.ordinary[DONE], own.checks[DONE] + own.checks[SKIPPED]
        check_is_due = done >= FIRST_CHECK_AFTER + checks_met * CHECK_EVERY
        found = (self._check() if check_is_due else None) or self._lost()
        if not found and self._under_cap():
            found = self._free() or self._taken_over() or self._partly_rated()
        if not found and (done or own.ordinary[SKIPPED]):
            found = self._check()
        if not found:
            return None
        self._take(*found)
        return found[0]

    def can_retake(self, item_id: int) -> bool:
        """Whether an item that the rater lost has room, or another rater is not using it."""
        lost = self._rows(_LOST.where(items.c.id == item_id))
        return any(
            (is_check or self._under_cap())
            and self._has_room(item_id, filler_id, is_check, or_unused=True)
            for _, filler_id, is_check in lost
        )

    def retake(self, item_id: int) -> None:
        """Reserve an item for which `can_retake` holds."""
        ((_, filler_id, is_check),) = self._rows(_LOST.where(items.c.id == item_id))
        if not self._has_room(item_id, filler_id, is_check):
            set_state(self._connection, self._unused_holder(item_id, filler_id), item_id, LAPSED)
        self._take(item_id, filler_id)

    def returnable(self) -> list[int]:
        """The skipped items that still need a rater."""
        return [row.item_id for row in self._rows(_SKIPPED_WITH_ROOM) if self._has_room(*row)]

    def standing(self, last_total: int = 0) -> Standing:
        """While very many items are left, `last_total` stands in for most counts of the free ones.

        That count is the one cost of a press that would grow with the study.
        """
        done, skipped = self._own.ordinary[DONE], self._own.ordinary[SKIPPED]
        all_done, checks_skipped = done + self._own.checks[DONE], self._own.checks[SKIPPED]
        left = last_total - all_done - skipped - checks_skipped
        if left > _MANY_LEFT and all_done % _RECOUNT_EVERY:
            return Standing(all_done, left, skipped + checks_skipped)
        own = _OwnCounts(self._connection, self._bound)  # with the item that was just reserved
        ((with_room, checks, reserved, unused),) = self._rows(_SUPPLY)
        taken_before = own.with_room.total() - own.with_room[LAPSED]
        left = with_room - taken_before + unused + own.ordinary[OPEN]
        waiting = reserved - unused
        if self._study.cap is not None:
            room = max(self._study.cap - done, 0)
            left, waiting = min(left, room), min(waiting, room)
            skipped = min(skipped, room - left)
        if done or left or skipped:
            left += checks + own.checks[OPEN]
        return Standing(all_done, left, skipped + checks_skipped, waiting)

    def final_standing(self) -> Standing:
        """For a rater who gets no further item."""
        standing = self.standing()
        returnable = min(standing.skipped, len(self.returnable())) if standing.skipped else 0
        return replace(standing, left=0, returnable=returnable)

    @cached_property
    def _own(self) -> _OwnCounts:
        return _OwnCounts(self._connection, self._bound)

    @cached_property
    def _square(self) -> LatinSquare:
        return LatinSquare(self._connection, self._study, self._rater_id)

    def _under_cap(self) -> bool:
        return self._study.cap is None or self._own.ordinary[DONE] < self._study.cap

    def _check(self) -> _Offer | None:
        return self._first(_NEXT_CHECK)

    def _lost(self) -> _Offer | None:
        if self._own.with_room[LAPSED] or self._own.checks[LAPSED]:
            for item_id, filler_id, is_check in self._rows(_LOST_WITH_ROOM):
                if (is_check or self._under_cap()) and self._has_room(item_id, filler_id, is_check):
                    return item_id, filler_id
        return None

    def _free(self) -> _Offer | None:
        if not self._study.latin_square:
            return next(((item_id, None) for item_id in self._free_items(1)), None)
        square = self._square
        place = square.from_list() or square.best(self._free_items(latin_square.AT_ONCE))
        if place and square.excess(place):
            place = square.best(self._ids(_EMPTIEST, many=latin_square.MOST_LISTED_ITEMS))
        return (place.item_id, place.filler_id) if place else None

    def _taken_over(self) -> _Offer | None:
        for holder, item_id in self._rows(_OLDEST_UNUSED):
            set_state(self._connection, holder, item_id, LAPSED)
            return item_id, None
        return None

    def _partly_rated(self) -> _Offer | None:
        return None if self._study.latin_square else self._first(_PARTLY_RATED)

    def _first(self, query: Select[Any]) -> _Offer | None:
        return next(((item_id, None) for item_id in self._ids(query)), None)

    def _free_items(self, many: int) -> list[int]:
        """The next items with room, in the study's order."""
        study = self._study
        if study.random_order:
            return self._drawn(many)
        # Completing items one by one shows from the start whether raters agree. Under a cap,
        # though, it can leave the last items with too few raters who have room for them.
        if study.cap is not None:
            return self._ids(_EMPTIEST, many=many)
        if study.raters_per_item >= EVERYBODY:
            return self._ids(_FIRST_FREE, many=many)
        return self._ids(_FULLEST, many=many)

    def _drawn(self, many: int) -> list[int]:
        """Random ones among the emptiest items."""
        for level in self._ids(_LOWEST_LEVEL):
            (ends,) = self._rows(_ENDS_OF_LEVEL, level=level)
            start = random.randint(*ends)
            found = self._ids(_FROM_START, level=level, start=start, many=_NEIGHBOURS)
            if len(found) < _NEIGHBOURS:
                found = [*{*found, *self._ids(_FROM_START, level=level, start=0, many=_NEIGHBOURS)}]
            return random.sample(found, min(many, len(found)))
        return []

    def _has_room(
        self, item_id: int, filler_id: int | None, is_check: bool, *, or_unused: bool = False
    ) -> bool:
        if is_check:
            return True
        found = holders.by_filler(self._connection, [item_id])[item_id]
        held = found[filler_id] if filler_id and self._study.latin_square else min(found.values())
        if or_unused and self._unused_holder(item_id, filler_id):
            held -= 1
        return held < self._study.raters_per_item

    def _unused_holder(self, item_id: int, filler_id: int | None) -> int:
        """The rater whose reservation of this place may be taken over; 0 if there is none."""
        reserved = select(assignments.c.rater_id).filter_by(
            item_id=item_id, state=OPEN, filler_id=filler_id
        )
        oldest = reserved.where(_UNUSED).order_by(assignments.c.active_at).limit(1)
        return next(iter(self._ids(oldest)), 0)

    def _take(self, item_id: int, filler_id: int | None) -> None:
        if not self._study.latin_square:
            filler_id = None
        elif filler_id is None:
            filler_id = self._square.filler_of(item_id)
        holders.reserve(self._connection, self._rater_id, item_id, filler_id)

    def _ids(self, query: Select[Any], **more: int) -> list[int]:
        return list(self._connection.scalars(query, self._bound | more))

    def _rows(self, query: Select[*tuple[Any, ...]], **more: int) -> list[Any]:
        return list(self._connection.execute(query, self._bound | more))
