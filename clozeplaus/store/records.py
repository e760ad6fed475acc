"""What goes into the store and comes out of it."""

from dataclasses import dataclass, fields
from enum import StrEnum
from typing import TypeVar

from clozeplaus.items import Item
from clozeplaus.study_rules import StudyRules


class AssignmentState(StrEnum):
    """Of one rater's work on one item."""

    OPEN = "open"
    DONE = "done"
    SKIPPED = "skipped"
    LAPSED = "lapsed"


@dataclass(frozen=True, kw_only=True)
class Study(StudyRules):
    id: int
    name: str
    open_token: str | None
    rules_version: int = 1  # raised by each change of the rules
    simulated: bool = False  # its raters are not people
    withdrawals: int = 0  # erased participants who had consented, rated or been excluded
    erased_after_exclusion: int = 0  # those among them who had been excluded
    refusals: int = 0  # of consent, by visitors of whom nothing else is stored


class Category(StrEnum):
    """What a report may say of why a rater is excluded or a rating is left out."""

    FAILED_CHECKS = "failed checks"
    CARELESS = "careless"
    NOT_ELIGIBLE = "not eligible"
    RETURNED = "returned"
    REJECTED = "rejected"
    TIMED_OUT = "timed out"
    TEST_RUN = "test run"
    MISTAKE = "mistake"
    OTHER = "other"


@dataclass(frozen=True)
class Exclusion:
    """The category is published. The note may name people, so it is for the lead alone."""

    category: Category = Category.OTHER
    note: str = ""

    @classmethod
    def of(cls, reason: str, category: str = "") -> "Exclusion":
        """From a file's cells, where the reason may be a category."""
        named = (one for text in (category, reason) for one in Category if one == text.lower())
        found = next(named, Category.OTHER)
        return cls(found, "" if reason == found else reason)

    @property
    def reason(self) -> str:
        """What the lead sees."""
        return self.note or self.category.value


@dataclass(frozen=True)
class Rater:
    id: int
    study_id: int
    name: str
    token: str | None
    by_open_link: bool
    exclusion_reason: str | None  # private
    exclusion_category: str | None
    pseudonym: str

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


def record(kind: type[Record], row: object) -> Record:
    return kind(**{field.name: getattr(row, field.name) for field in fields(kind)})
