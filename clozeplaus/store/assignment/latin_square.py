"""Which item, and which one of its fillers, a rater gets next in a Latin square.

A rater is to see each position (the first filler, the second...) equally often. Choosing the
position that they have seen least is not enough, since the last free places would lie in items that
the last raters have seen. So the places are also dealt out in advance, to lists that are each
balanced and together fill the study. A rater leaves their list only where it no longer serves.

Lists go by the order of the items in use and not by ids, which restoring an archive changes.
"""

import math
import random
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from sqlalchemy import Connection, bindparam, exists, func, select

from clozeplaus.store import counted
from clozeplaus.store.assignment import holders
from clozeplaus.store.records import Study
from clozeplaus.store.schema import assignments, fillers, items, raters, ratings

# A larger study has no lists: reading them would slow each press, and its last places are few
# among all.
MOST_LISTED_ITEMS = 1_000
AT_ONCE = 12  # items whose places are looked at together

_IN_USE = select(items.c.id).where(items.c.study_id == bindparam("study"), counted.IN_USE)
_LISTED = _IN_USE.limit(MOST_LISTED_ITEMS + 1)
_SIZE = select(func.count()).where(fillers.c.item_id == assignments.c.item_id)
_POSITION = _SIZE.where(fillers.c.id < assignments.c.filler_id)
_OWN = (
    select(
        assignments.c.item_id,
        (assignments.c.state == holders.DONE) & ~items.c.is_check,
        _SIZE.scalar_subquery(),
        _POSITION.scalar_subquery(),
    )
    .join(items)
    .where(assignments.c.rater_id == bindparam("rater"))
)
_LIST_NUMBER = select(raters.c.list_number).where(raters.c.id == bindparam("rater"))


@dataclass(frozen=True)
class Place:
    """One of an item's `size` fillers. `load` is the holders of all of them together."""

    item_id: int
    filler_id: int | None
    position: int
    size: int
    holders: int
    load: int


def turns_of_list(number: int, items_in_use: int, cap: int | None) -> range:
    """The study's turns go through its items again and again. A list is a stretch of them."""
    length = min(cap or items_in_use, items_in_use)
    return range(number * length, (number + 1) * length)


def position_at(turn: int, items_in_use: int, size: int) -> int:
    """It moves on by one at each turn, and by two where items would meet a position again."""
    return (turn + turn // math.lcm(items_in_use, size)) % size


class LatinSquare:
    """The design as one rater stands in it."""

    def __init__(self, connection: Connection, study: Study, rater_id: int) -> None:
        self._connection, self._study, self._rater_id = connection, study, rater_id
        own = connection.execute(_OWN, {"rater": rater_id}).all()
        self._met = {item_id for item_id, *_ in own}
        self._seen = Counter((size, position) for _, done, size, position in own if done)
        number = connection.scalar(_LIST_NUMBER, {"rater": rater_id})
        self._number: int = self._take_list() if number is None else number

    def from_list(self) -> Place | None:
        """A free place on the rater's list that keeps them balanced."""
        ids = sorted(self._connection.scalars(_LISTED, {"study": self._study.id}))
        if not 0 < len(ids) <= MOST_LISTED_ITEMS:
            return None
        turns = {
            ids[turn % len(ids)]: turn
            for turn in turns_of_list(self._number, len(ids), self._study.cap)
        }
        ahead = [item_id for item_id in turns if item_id not in self._met]
        if self._study.random_order:
            random.shuffle(ahead)
        for start in range(0, len(ahead), AT_ONCE):
            for place in self._free(ahead[start : start + AT_ONCE]):
                listed = position_at(turns[place.item_id], len(ids), place.size)
                if place.position == listed and not self.excess(place):
                    return place
        return None

    def best(self, item_ids: Sequence[int]) -> Place | None:
        """The free place in these items that balances the rater best, and then the study."""
        return min(self._free(item_ids), key=self._rank, default=None)

    def filler_of(self, item_id: int) -> int | None:
        """The best one of an item that was chosen otherwise, such as a check."""
        return min(
            self._places([item_id]), key=lambda one: (self._full(one), self._rank(one))
        ).filler_id

    def excess(self, place: Place) -> int:
        """How much more often the rater has seen this position than their rarest one."""
        seen = [self._seen[place.size, position] for position in range(place.size)]
        return seen[place.position] - min(seen)

    def _rank(self, place: Place) -> tuple[int, ...]:
        turned = (place.position - self._number) % place.size
        return self.excess(place), place.holders, place.load, turned

    def _full(self, place: Place) -> bool:
        return place.holders >= self._study.raters_per_item

    def _free(self, item_ids: Sequence[int]) -> Iterator[Place]:
        return (place for place in self._places(item_ids) if not self._full(place))

    def _places(self, item_ids: Sequence[int]) -> Iterator[Place]:
        found = holders.by_filler(self._connection, item_ids)
        for item_id in item_ids:
            own = found[item_id]
            for position, (filler_id, held) in enumerate(own.items()):
                yield Place(item_id, filler_id, position, len(own), held, sum(own.values()))

    def _take_list(self) -> int:
        """The first that is free, such as an excluded rater's; else that of one who only looked."""
        has_rated = exists().where(ratings.c.rater_id == raters.c.id)
        others = select(raters.c.list_number, has_rated).where(
            raters.c.study_id == self._study.id, counted.RATER_COUNTS
        )
        rows = self._connection.execute(others).all()
        at_work = Counter(number for number, rated in rows if rated)
        taken = Counter(number for number, _ in rows)
        numbers = range(min(max(self._lists(), 1), len(rows) + 1))
        number = min(numbers, key=lambda one: (at_work[one], taken[one]))
        mine = raters.update().filter_by(id=self._rater_id)
        self._connection.execute(mine, {"list_number": number})
        return number

    def _lists(self) -> int:
        """How many fill the study."""
        sizes = select(func.count(items.c.id.distinct()), func.count()).select_from(
            items.outerjoin(fillers)
        )
        in_use = sizes.where(items.c.study_id == self._study.id, counted.IN_USE)
        count, places = self._connection.execute(in_use).one()
        length = len(turns_of_list(0, count, self._study.cap))
        return math.ceil(places * self._study.raters_per_item / length) if length else 0
