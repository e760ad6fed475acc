"""What goes into the store and comes out of it."""

from dataclasses import dataclass, fields
from enum import StrEnum
from typing import Any, TypeVar

from sqlalchemy import Row

from clozeplaus.items import Item
from clozeplaus.rating_scale import FIVE_POINTS, RatingScale


class AssignmentState(StrEnum):
    """Of one rater's work on one item."""

    OPEN = "open"
    DONE = "done"
    SKIPPED = "skipped"
    LAPSED = "lapsed"


class StudyStatus(StrEnum):
    """Raters can work only in an open study."""

    DRAFT = "draft"
    OPEN = "open"
    CLOSED = "closed"


@dataclass(frozen=True)
class Question:
    """Asked of each rater once. `name` heads its column; with no `options` the answer is typed."""

    name: str
    text: str
    options: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class StudyRules:
    """What a lead sets. An empty text turns its feature off."""

    guidelines: str
    raters_per_item: int = 3
    cap: int | None = None  # the most items for one rater, not counting check items
    reservation_minutes: int = 30
    max_participants: int = 10_000  # who may enrol by the open link
    status: StudyStatus = StudyStatus.OPEN
    question: str = "How plausible is “{filler}” here?"
    scale: RatingScale = FIVE_POINTS
    random_order: bool = False
    latin_square: bool = False  # a rater sees one filler of an item
    own_word: bool = False  # a rater types a filler before seeing any
    consent: str = ""
    participant_questions: tuple[Question, ...] = ()
    completion_code: str = ""
    completion_url: str = ""
    # The code and the redirect are for those who finished this share of the items that they were
    # given, checks included, rather than skipping them.
    required_percent: int = 80

    def question_about(self, filler: str) -> str:
        return self.question.replace("{filler}", filler)


@dataclass(frozen=True, kw_only=True)
class Study(StudyRules):
    id: int
    name: str
    open_token: str | None
    withdrawals: int = 0  # participants who were erased after they had consented or rated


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
    """`gold` goes by filler, whereas `item.gold` is empty unless every filler has one."""

    id: int
    item: Item
    filler_ids: tuple[int, ...]
    gold: tuple[float | None, ...]
    is_check: bool
    retired: bool = False
    extra_raters: int = 0
    edition: int = 1
    replaced_by: int | None = None


@dataclass(frozen=True)
class PracticeItem:
    """`item` has one filler. Answers to it are not stored."""

    item: Item
    expected: int
    explanation: str


Record = TypeVar("Record", Study, Rater)


def record(kind: type[Record], row: Row[Any]) -> Record:
    return kind(**{field.name: getattr(row, field.name) for field in fields(kind)})
