"""What the store knows of a rater at one press, and what the press changes. No database is used."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from clozeplaus.store.assignment.queue import Standing
from clozeplaus.store.records import AssignmentState, PracticeItem, Rater, Study
from clozeplaus.study_rules import Question, StudyStatus

WORD = 0  # stands for the rater's own word where a filler's id would stand


@dataclass(frozen=True)
class Participant(Rater):
    """A rater, with how far they have come."""

    consented: bool | None
    practice_done: int
    completed_at: datetime | None
    has_begun: bool  # has given a rating or a word
    link: str | None  # the open link that they last came by
    key: str | None  # of the browser in which they typed their id


@dataclass
class AssignedItem:
    """An item as one rater gets it: only its texts, their fillers in their order, their answers."""

    id: int
    edition: int
    texts: dict[str, str]
    fillers: dict[int, str]
    state: AssignmentState = AssignmentState.OPEN
    given: dict[int, int] = field(default_factory=dict)
    word: str | None = None
    active_at: datetime = datetime.min
    retired: bool = False
    replaced: bool = False

    @property
    def unrated(self) -> list[int]:
        return [filler_id for filler_id in self.fillers if filler_id not in self.given]

    @property
    def answered(self) -> list[int]:
        """`WORD` and the rated fillers, in the order in which the rater meets them."""
        rated = [filler_id for filler_id in self.fillers if filler_id in self.given]
        return rated if self.word is None else [WORD, *rated]

    @property
    def is_finished(self) -> bool:
        return self.state is AssignmentState.DONE

    @property
    def is_held(self) -> bool:
        return self.state in (AssignmentState.OPEN, AssignmentState.DONE) and not self.retired

    def next_step(self, study: Study) -> int | None:
        """`WORD` or a filler's id; None if the rater has nothing left to answer here."""
        if study.own_word and not self.answered:
            return WORD
        return next(iter(self.unrated), None)


class Newcomer(NamedTuple):
    """What decides whether an id that is new to a study may enrol by its open link."""

    erased: bool
    enrolled: int
    enrolled_this_minute: int


@dataclass
class Visit:
    """`item` is the one that the press names. `finished` is read only for going back."""

    study: Study
    rater: Participant | None = None
    newcomer: Newcomer | None = None
    link_is_closed: bool = False
    answered: set[str] = field(default_factory=set)  # the names of questions
    practice: list[PracticeItem] = field(default_factory=list)  # none for a rater who has begun
    item: AssignedItem | None = None
    can_retake: bool = False  # `item`, if the rater lost it
    finished: list[int] = field(default_factory=list)  # the rater's items, earliest first

    @property
    def is_over(self) -> bool:
        return self.link_is_closed or self.study.status is not StudyStatus.OPEN

    @property
    def obstacle(self) -> str | None:
        """Why the rater cannot work now, if they cannot."""
        if self.rater and self.rater.excluded:
            return "Your part in this study has ended."
        if self.is_over:
            return "The study is not open."
        consented = self.rater and self.rater.consented
        if consented is False or (self.study.consent and not consented):
            return "The study needs your consent first."
        return None

    @property
    def questions(self) -> list[Question]:
        return [one for one in self.study.participant_questions if one.name not in self.answered]

    @property
    def practice_step(self) -> int | None:
        done = self.rater.practice_done if self.rater else 0
        return done if done < len(self.practice) else None


class Rating(NamedTuple):
    filler_id: int
    value: int
    seconds: float | None
    rules_version: int


class Arrival(NamedTuple):
    """What an address says of who came by it. Empty parts are not stored."""

    name: str
    open_token: str | None
    key: str | None
    prolific_study: str
    prolific_session: str


@dataclass
class Changes:
    """What a press stores. From `retake` to `skip` they are about `Visit.item`."""

    arrival: Arrival | None = None  # it enrols a newcomer
    refusals: int = 0
    consented: bool | None = None
    answers: dict[str, str] = field(default_factory=dict)
    practised: bool = False
    retake: bool = False
    word: str | None = None
    rating: Rating | None = None
    flag: tuple[int, str] | None = None  # a filler's id or `WORD`, and the comment
    skip: bool = False
    unskip: bool = False
    # Where to go back to: an item, and one of its `answered` or None for the last of them.
    back_to: tuple[int, int | None] | None = None
    moved_on: bool = False  # the card shows the next filler already, so nothing more is read
    shown_total: int = 0  # of items, which may spare counting them again


@dataclass(frozen=True)
class Place:
    """Where a rater is after a press: on `step` of an item, or else before or after the items."""

    item: AssignedItem | None = None
    step: int = WORD
    standing: Standing | None = None
    has_code: bool = False
