"""What goes into the store and comes out of it."""

from dataclasses import dataclass, fields
from datetime import datetime
from enum import StrEnum
from typing import Any, TypeVar

from sqlalchemy import Row

from clozeplaus.items import Item


class AssignmentState(StrEnum):
    """Of one rater's work on one item. Only OPEN and DONE hold one of the item's places."""

    OPEN = "open"
    DONE = "done"
    SKIPPED = "skipped"
    LAPSED = "lapsed"


HOLDING = (AssignmentState.OPEN, AssignmentState.DONE)


@dataclass(frozen=True)
class StudyRules:
    """What a lead sets. `cap` is the most items for one rater, not counting check items."""

    guidelines: str
    raters_per_item: int
    cap: int | None
    reservation_minutes: int
    completion_code: str


@dataclass(frozen=True)
class Study(StudyRules):
    id: int
    name: str
    open_token: str | None


@dataclass(frozen=True)
class Rater:
    id: int
    study_id: int
    name: str
    token: str | None
    by_open_link: bool
    exclusion_reason: str | None

    @property
    def excluded(self) -> bool:
        return self.exclusion_reason is not None


@dataclass(frozen=True)
class StoredItem:
    id: int
    item: Item
    filler_ids: tuple[int, ...]
    is_check: bool


@dataclass(frozen=True)
class Turn:
    """One filler as its rater may see it: `item` has no id, kind or gold.

    `place` counts from 1 in this rater's order of the fillers. `given` is their own rating.
    """

    item: Item
    filler_id: int
    filler: str
    place: int
    given: int | None


@dataclass(frozen=True)
class Standing:
    """In items. `left` falls as other raters take items; `waiting` ones are reserved by others."""

    done: int
    left: int
    skipped: int
    waiting: int


@dataclass(frozen=True)
class NewRating:
    filler_id: int
    value: int
    blind: bool
    rated_at: datetime | None = None
    seconds: float | None = None


@dataclass(frozen=True)
class ImportedRating:
    """`exclusion_reason` is the rater's; `unfinished` is true of an item that they left."""

    rater: str
    item_id: int
    rating: NewRating
    exclusion_reason: str | None
    unfinished: bool


@dataclass(frozen=True)
class NewScore:
    filler_id: int
    model: str
    version: str
    raw: float | None
    score: float


Record = TypeVar("Record", Study, Rater)


def record(kind: type[Record], row: Row[Any]) -> Record:
    return kind(**{field.name: getattr(row, field.name) for field in fields(kind)})
