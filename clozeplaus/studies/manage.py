"""Creating a study, setting its rules and giving it items. Studies go by name."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Any

from clozeplaus.errors import InputError
from clozeplaus.items import MAX_TEXT_LENGTH, Item, check_text
from clozeplaus.store import items as stored_items
from clozeplaus.store import studies
from clozeplaus.store.keys import name_key
from clozeplaus.store.records import Study, StudyRules
from clozeplaus.studies.validation import MAX_NAME_LENGTH, checked_name

DEFAULT_STUDY = "default"
MAX_NUMBER = 1_000_000

DEFAULT_RULES = StudyRules(
    guidelines=(
        "Each item is a step from a how-to guide with one word or phrase highlighted. Rate how "
        "plausible the highlighted words are in that place.\n\n"
        "5: they make complete sense here; the author could well have written them.\n"
        "3: they are possible, but odd or doubtful.\n"
        "1: they make no sense here.\n\n"
        "Judge each filler by itself: several, or none, may fit. Judge the meaning, and overlook "
        "slips of spelling or grammar elsewhere in the text. (...) marks text that was left out."
    ),
    raters_per_item=3,
    cap=None,
    reservation_minutes=30,
    completion_code="",
)


@dataclass(frozen=True)
class Added:
    """What an import did. As text it is a sentence for the user."""

    what: str
    new: int
    known: int

    def __str__(self) -> str:
        known = f" Already in the study: {self.known:,}." if self.known else ""
        return f"{self.what} added: {self.new:,}.{known}"


def list_studies() -> list[Study]:
    """Oldest first. The default study is among them once something has been saved to it."""
    return studies.every()


def find(name: str) -> Study:
    """Case and spacing do not matter. The default study is made when first asked for."""
    name = checked_name(name, "study")
    if study := studies.named(name):
        return study
    if name_key(name) == DEFAULT_STUDY:
        return studies.create(DEFAULT_STUDY, DEFAULT_RULES) or find(name)
    others = ", ".join(f"“{study.name}”" for study in list_studies())
    raise InputError(
        f"There is no study “{name}”. Create it with `clozeplaus study create`"
        + (f", or choose one of: {others}." if others else ".")
    )


def create(name: str, **rules: Any) -> Study:
    """`rules` are fields of `StudyRules`; the others keep their defaults."""
    name = checked_name(name, "study")
    study = studies.create(name, _checked(replace(DEFAULT_RULES, **rules)))
    if study is None:
        raise InputError(f"There is a study “{name}” already. Choose another name.")
    return study


def change(study: str, **rules: Any) -> None:
    """Set these fields of `StudyRules`."""
    found = find(study)
    kept = {field.name: getattr(found, field.name) for field in fields(StudyRules)}
    studies.set_rules(found.id, _checked(StudyRules(**kept | rules)))


def delete(study: str) -> None:
    """With its items, raters, ratings and scores, for good."""
    studies.delete(find(study).id)


def add_items(study: str, items: Sequence[Item], *, checks: bool = False) -> Added:
    """Add the items that the study lacks, all or none.

    With `checks`, they are check items, whose `gold` scores are the known answers.
    """
    if checks and (unanswered := [item for item in items if not item.gold]):
        raise InputError(
            f"A check item needs a known answer for each filler, and “{unanswered[0].sentence}” "
            "has none. Add a “gold” column with ratings from 1 to 5."
        )
    new = stored_items.add(find(study).id, items, checks=checks)
    return Added("Check items" if checks else "Items", new, len(items) - new)


def _checked(rules: StudyRules) -> StudyRules:
    numbers = {
        "number of raters for each item": rules.raters_per_item,
        "cap on a rater’s items": 1 if rules.cap is None else rules.cap,
        "length of a reservation in minutes": rules.reservation_minutes,
    }
    for name, number in numbers.items():
        if not 1 <= number <= MAX_NUMBER:
            raise InputError(f"The {name} is {number}. Give a number from 1 to {MAX_NUMBER:,}.")
    check_text("text of the guidelines", rules.guidelines, MAX_TEXT_LENGTH)
    check_text("completion code", rules.completion_code, MAX_NAME_LENGTH)
    return replace(
        rules, guidelines=rules.guidelines.strip(), completion_code=rules.completion_code.strip()
    )
