"""What a rater is shown, and the ratings that go into the store."""

from dataclasses import dataclass
from datetime import datetime

from clozeplaus.items import Item
from clozeplaus.store.records import Rater


@dataclass(frozen=True)
class Participant(Rater):
    """A rater, with how far they have come."""

    consented: bool | None
    practice_done: int
    list_number: int | None
    completed_at: datetime | None


@dataclass(frozen=True)
class Turn:
    """One filler as its rater may see it.

    `item` has only its texts, and the fillers that this rater gets. `place` counts from 1 in this
    rater's order of them, and `given` is their own rating. `others` holds the id and text of the
    item's other unrated fillers, in that order. `needs_word` means that no filler may be shown yet.
    """

    item: Item
    item_id: int
    edition: int
    filler_id: int
    filler: str
    place: int
    given: int | None
    others: tuple[tuple[int, str], ...]
    needs_word: bool


@dataclass(frozen=True)
class Standing:
    """In items, checks included.

    `left` falls as other raters take items. `waiting` ones are reserved by others and may come
    free. `skipped` leaves out those that the cap has no room for.
    """

    done: int
    left: int
    skipped: int
    waiting: int

    @property
    def total(self) -> int:
        return self.done + self.skipped + self.left


@dataclass(frozen=True)
class NewRating:
    """`finished` is false for an item that its rater left. `left_out` is why it does not count."""

    filler_id: int
    value: int
    blind: bool
    rated_at: datetime | None = None
    seconds: float | None = None
    finished: bool = True
    left_out: str | None = None


@dataclass(frozen=True)
class ImportedRating:
    rater: str
    item_id: int
    rating: NewRating


@dataclass(frozen=True)
class Written:
    """Each rating is one of the first three. `left_out` counts those that were newly left out."""

    added: int = 0
    replaced: int = 0
    unchanged: int = 0
    left_out: int = 0

    def __add__(self, other: "Written") -> "Written":
        return Written(**{name: count + vars(other)[name] for name, count in vars(self).items()})
