"""Creating a study, setting its rules, and saying where it stands."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from clozeplaus.errors import InputError
from clozeplaus.items import Item
from clozeplaus.names import checked_name, name_key
from clozeplaus.phrases import counted
from clozeplaus.store import completion as stored_completion
from clozeplaus.store import erasure, studies
from clozeplaus.store import items as stored_items
from clozeplaus.store.assignment.queue import EVERYBODY
from clozeplaus.store.completion import Completion
from clozeplaus.store.db import backups
from clozeplaus.store.records import Study
from clozeplaus.study_rules import DEFAULT_RULES, StudyStatus, changed

DEFAULT_STUDY = "default"
_STATUS = {StudyStatus.DRAFT: "Draft. ", StudyStatus.OPEN: "", StudyStatus.CLOSED: "Closed. "}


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
    if found := studies.named(name):
        return found
    if name_key(name) == DEFAULT_STUDY:
        return studies.create(DEFAULT_STUDY, DEFAULT_RULES, simulated=False) or find(name)
    others = ", ".join(f"“{one.name}”" for one in list_studies())
    raise InputError(
        f"There is no study “{name}”. Create it with `clozeplaus study create`"
        + (f", or choose one of: {others}." if others else ".")
    )


def with_id(study_id: int) -> Study:
    return studies.with_id(study_id)


def create(name: str, *, simulated: bool = False, **rules: Any) -> Study:
    """`rules` are fields of `StudyRules`; the others keep their defaults."""
    name = checked_name(name, "study")
    study = studies.create(name, changed(DEFAULT_RULES, **rules), simulated=simulated)
    if study is None:
        raise InputError(f"There is a study “{name}” already. Choose another name.")
    return study


def change(study: Study, **rules: Any) -> list[str]:
    """Set these fields of `StudyRules`, and return notes on what else changed.

    The scale's range and the Latin square are fixed by the first rating. Until then, gold scores
    and practice answers move with the scale.
    """
    before = with_id(study.id)
    studies.change_rules(before.id, lambda old: changed(old, **rules))
    after = with_id(before.id)
    if after.scale.points == before.scale.points:
        return []
    notes = [
        f"Any gold scores and practice answers were mapped from {before.scale} to {after.scale}."
    ]
    if after.guidelines == before.guidelines:
        notes.append("Check that the guidelines suit the new scale.")
    return notes


def completion(study: Study) -> Completion:
    return stored_completion.of_study(study)


def headline(study: Study, far: Completion) -> str:
    """Where it stands, with the next step while there are no ratings. No users’ text."""
    step = _next_step(study, far) if far.items and not far.begun else ""
    return progress(study, far) + step


def progress(study: Study, far: Completion) -> str:
    return "Simulated raters. " * study.simulated + _STATUS[study.status] + _progress(study, far)


def so_far(far: Completion) -> str:
    excluded = f", without {counted(far.excluded, 'excluded rater')}" if far.excluded else ""
    return f"{counted(far.ratings, 'rating')} from {counted(far.raters, 'rater')}{excluded}"


def _progress(study: Study, far: Completion) -> str:
    items = counted(far.items, "item")
    if not far.items:
        return "All items are retired." if far.retired else "This study has no items yet."
    if study.raters_per_item >= EVERYBODY and far.ratings:
        return f"{items}, open to any number of raters."
    if far.complete == far.items:
        unit = "filler" if study.latin_square else "item"
        return f"Complete: every {unit} has its {counted(study.raters_per_item, 'rater')}."
    if far.ratings or far.filled:
        done = f"{100 * far.filled // far.wanted}% of the rating is done"
        return f"{done}. Complete: {far.complete:,} of {items}."
    if far.begun and far.begun == far.begun_and_excluded:
        return f"{items}, and no rating counts: everybody who has rated is excluded."
    if far.begun:
        return f"{items}. Rating has begun, but no item in use has been finished yet."
    return f"{items} and no ratings yet."


def _next_step(study: Study, far: Completion) -> str:
    if study.status is StudyStatus.DRAFT:
        return " Set the status to Open when it is ready."
    if study.status is StudyStatus.CLOSED:
        return ""
    invited = far.enrolled > far.excluded or study.open_token
    return " Send your raters their links." if invited else " Invite raters under Links."


def size(study: Study) -> tuple[int, int]:
    """How many items and ratings the study holds, whether they count or not."""
    return stored_completion.size(study.id)


def delete(study: Study) -> None:
    """With its items, raters, ratings and scores, for good."""
    studies.delete(study.id)


def restore_backup(path: Path) -> None:
    """Into a database that has no studies. Whoever it has erased stays erased."""
    backups.restore(path, erasure.enforce)


def add_items(study: Study, items: Sequence[Item]) -> Added:
    """Add the items that the study lacks, all or none."""
    for item in items:
        for gold in item.gold:
            study.scale.checked_mean(gold, f"gold score in “{item.sentence}”")
    new = stored_items.add(study.id, items, checks=False)
    return Added("Items", new, len(items) - new)
