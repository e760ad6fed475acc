"""A study's rules. Each is one field of `StudyRules`, annotated with its `Setting`.

Its flag, its field on the Settings tab, its check, its line in `study show`, its JSON key and its
column in the database all follow from that.
"""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, fields, replace
from enum import StrEnum
from typing import Annotated, Any, get_args
from urllib.parse import urlsplit

from clozeplaus.errors import InputError
from clozeplaus.items import MAX_TEXT_LENGTH, check_text
from clozeplaus.names import MAX_NAME_LENGTH, MAX_NOTE_LENGTH, checked_name, checked_note, name_key
from clozeplaus.rating_scale import FIVE_POINTS, RatingScale, default_guidelines

MAX_NUMBER = 1_000_000
MAX_QUESTIONS = 12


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


class Section(StrEnum):
    """Of the Settings tab. All but the first are folded."""

    BASICS = "Basics"
    SCALE = "Question and scale"
    DESIGN = "Order, Latin square and the rater’s own word"
    PARTICIPANTS = "Consent and questions for participants"
    COMPLETION = "Completion code and limits"


@dataclass(frozen=True)
class Setting:
    """One thing that a lead types. `name` and `flags` default to those of its field."""

    label: str
    help: str
    section: Section = Section.BASICS
    _: KW_ONLY
    name: str = ""
    flags: tuple[str, ...] = ()
    field: str = ""

    def typed(self, value: Any) -> Any:
        """The field's value as a lead would type it."""
        return value

    def parsed(self, typed: Any, old: Any) -> Any:
        return typed

    def checked(self, value: Any) -> Any:
        return value


class Switch(Setting):
    """On or off."""


class Status(Setting):
    def checked(self, value: str) -> StudyStatus:
        return StudyStatus(value)


@dataclass(frozen=True, kw_only=True)
class Number(Setting):
    low: int = 1
    high: int = MAX_NUMBER

    def checked(self, value: Any) -> Any:
        if not self.low <= value <= self.high:
            raise InputError(
                f"“{self.label}” cannot be {value}. Give a number from {self.low} to {self.high:,}."
            )
        return value


class Limit(Number):
    """A number or None, which is typed as 0."""

    def parsed(self, typed: int, old: int | None) -> int | None:
        return typed or None

    def checked(self, value: int | None) -> int | None:
        return None if value is None else int(super().checked(value))


@dataclass(frozen=True, kw_only=True)
class Line(Setting):
    longest: int = MAX_NOTE_LENGTH

    def checked(self, value: str) -> str:
        check_text(self.label.lower(), value, self.longest)
        return value.strip()


@dataclass(frozen=True, kw_only=True)
class Document(Line):
    """A long text, which a command reads from a file. With `removable`, `--no-NAME` empties it."""

    longest: int = MAX_TEXT_LENGTH
    removable: bool = False


class WebAddress(Line):
    def checked(self, value: str) -> str:
        url = super().checked(value)
        try:
            parts = urlsplit(url)
            usable = parts.scheme in ("http", "https") and parts.hostname and len(url.split()) == 1
        except ValueError:
            usable = False
        if url and not usable:
            raise InputError(f"“{url}” is not a web address. Give one that starts with https://.")
        return url


class ScaleRange(Setting):
    def typed(self, value: RatingScale) -> str:
        return f"{value.low}-{value.high}"

    def parsed(self, typed: str, old: RatingScale) -> RatingScale:
        """If the number of points changes, the labels of the ends stay."""
        new = RatingScale.parse(typed)
        fits = len(new.points) == len(old.points)
        return replace(new, labels=old.labels if fits else old.labels[:1] + old.labels[-1:])


class ScaleLabels(Setting):
    def typed(self, value: RatingScale) -> str:
        return " | ".join(value.labels)

    def parsed(self, typed: str, old: RatingScale) -> RatingScale:
        words = tuple(one.strip() for one in typed.split("|" if "|" in typed else ","))
        return replace(old, labels=words if any(words) else ())


class Questions(Setting):
    """Typed one a line, as `age: How old are you? | under 30 | 30 or more`."""

    def typed(self, value: tuple[Question, ...]) -> str:
        return "\n".join(" | ".join([f"{one.name}: {one.text}", *one.options]) for one in value)

    def parsed(self, typed: str, old: object) -> tuple[Question, ...]:
        found = []
        for line in filter(str.strip, typed.splitlines()):
            name, colon, rest = line.partition(":")
            if not colon or "|" in name:
                raise InputError(
                    f"The question “{line.strip()}” has no name for its column. Put one before a "
                    "colon, as in “language: What is your first language?”."
                )
            text, *options = rest.split("|")
            found.append(Question(name, text, tuple(options)))
        return tuple(found)

    def checked(self, value: tuple[Question, ...]) -> tuple[Question, ...]:
        if len(value) > MAX_QUESTIONS:
            raise InputError(f"There are {len(value)} questions. Ask at most {MAX_QUESTIONS}.")
        found: dict[str, Question] = {}
        for one in value:
            name = checked_name(one.name, "question")
            if name_key(name) in found:
                raise InputError(f"Two questions are named “{name}”. Rename one of them.")
            options = tuple(dict.fromkeys(filter(None, map(str.strip, one.options))))
            for option in options:
                check_text("option", option, MAX_NAME_LENGTH)
            text = checked_note(one.text, f"text of the question “{name}”")
            found[name_key(name)] = Question(name, text, options)
        return tuple(found.values())


@dataclass(frozen=True, kw_only=True)
class StudyRules:
    """What a lead sets. An empty text turns its feature off."""

    raters_per_item: Annotated[
        int,
        Number(
            "Raters for each item",
            "How many people rate each filler.",
            flags=("--raters-per-item", "-k"),
        ),
    ] = 3
    cap: Annotated[
        int | None, Limit("Most items for one rater", "Not counting check items; 0 for no cap.")
    ] = None
    guidelines: Annotated[
        str, Document("Guidelines for raters", "Plain text, shown below every item.")
    ] = default_guidelines(FIVE_POINTS)
    status: Annotated[
        StudyStatus, Status("Status", "Raters can work only while the study is open.")
    ] = StudyStatus.OPEN
    question: Annotated[
        str, Line("Question", "`{filler}` stands for the filler.", Section.SCALE)
    ] = "How plausible is “{filler}” here?"
    scale: Annotated[
        RatingScale,
        ScaleRange(
            "Scale",
            "Such as 1-7 or 0-4, within 0 to 10. The first rating fixes it. Until then, gold "
            "scores and practice answers move with it.",
            Section.SCALE,
        ),
        ScaleLabels(
            "Labels: one for each point, or two for the ends",
            "From the lowest, as 'odd|natural'. Higher must mean more plausible.",
            Section.SCALE,
            name="labels",
        ),
    ] = FIVE_POINTS
    random_order: Annotated[
        bool,
        Switch(
            "Give each rater the items in a random order",
            "An item’s fillers always come in a random order.",
            Section.DESIGN,
        ),
    ] = False
    latin_square: Annotated[
        bool,
        Switch(
            "Latin square: each rater sees one filler of an item",
            "Five fillers with three raters each then need fifteen people. The first rating fixes "
            "this choice.",
            Section.DESIGN,
        ),
    ] = False
    own_word: Annotated[
        bool,
        Switch(
            "Raters type their own word before they see any filler",
            "A word’s share of an item’s words is its cloze probability.",
            Section.DESIGN,
        ),
    ] = False
    consent: Annotated[
        str,
        Document(
            "Consent text",
            "Raters agree or decline before any item. The time and the wording are recorded.",
            Section.PARTICIPANTS,
            removable=True,
        ),
    ] = ""
    participant_questions: Annotated[
        tuple[Question, ...],
        Questions(
            "Questions for raters",
            "Each as 'age: Your age? | under 30 | 30 or more'; without options the answer is "
            "typed. The name before the colon heads a column of the export.",
            Section.PARTICIPANTS,
            flags=("--ask",),
        ),
    ] = ()
    completion_code: Annotated[
        str,
        Line(
            "Completion code",
            "Shown to raters who have earned it.",
            Section.COMPLETION,
            longest=MAX_NAME_LENGTH,
        ),
    ] = ""
    completion_url: Annotated[
        str,
        WebAddress(
            "Address to send raters to at the end",
            "For those who have earned the code.",
            Section.COMPLETION,
        ),
    ] = ""
    required_percent: Annotated[
        int,
        Number(
            "Percent of their items that earns the code",
            "Finished rather than skipped, of the items that they were given, with checks.",
            Section.COMPLETION,
            low=0,
            high=100,
        ),
    ] = 80
    reservation_minutes: Annotated[
        int,
        Number(
            "Idle minutes before another rater may take an item",
            "Only a rater who has no other item left takes it.",
            Section.COMPLETION,
        ),
    ] = 30
    max_participants: Annotated[
        int,
        Number(
            "Most participants by the open link",
            "Those who are enrolled always get back in.",
            Section.COMPLETION,
        ),
    ] = 10_000

    def question_about(self, filler: str) -> str:
        return self.question.replace("{filler}", filler)


DEFAULT_RULES = StudyRules()
SETTINGS: dict[str, Setting] = {
    one.name or field.name: replace(one, name=one.name or field.name, field=field.name)
    for field in fields(StudyRules)
    for one in get_args(field.type)[1:]
}


def rules_of(study: StudyRules) -> StudyRules:
    """Without what a `Study` adds to them."""
    return StudyRules(**{field.name: getattr(study, field.name) for field in fields(StudyRules)})


def changed(rules: StudyRules, **changes: Any) -> StudyRules:
    """`rules` with these fields set, and all checked. Default guidelines follow the scale."""
    values = vars(replace(rules_of(rules), **changes)).copy()
    for one in SETTINGS.values():
        values[one.field] = one.checked(values[one.field])
    if values["guidelines"] == default_guidelines(rules.scale):
        values["guidelines"] = default_guidelines(values["scale"])
    values["question"] = values["question"] or DEFAULT_RULES.question
    return StudyRules(**values)


def typed(rules: StudyRules) -> dict[str, Any]:
    """By the name of each setting, as texts, numbers and switches."""
    return {name: one.typed(getattr(rules, one.field)) for name, one in SETTINGS.items()}


def parsed(old: StudyRules, given: Mapping[str, Any]) -> dict[str, Any]:
    """Some of what `typed` gives, as changes to the fields of `old`."""
    changes: dict[str, Any] = {}
    for name, one in SETTINGS.items():
        if name in given:
            changes[one.field] = one.parsed(
                given[name], changes.get(one.field, getattr(old, one.field))
            )
    return changes
