"""Giving a study practice items, typed or from a file."""

from pathlib import Path

from clozeplaus.errors import InputError
from clozeplaus.formats.items import read_item_file
from clozeplaus.formats.options import ReadOptions
from clozeplaus.items import Item, check_text, typed_item
from clozeplaus.names import MAX_NOTE_LENGTH
from clozeplaus.store import studies
from clozeplaus.store.records import PracticeItem, Study
from clozeplaus.store.wordings import fingerprint
from clozeplaus.studies.items import reworded
from clozeplaus.studies.manage import Added

MAX_ITEMS = 50
_EXPLANATION = ("explanation", "why")


def of_study(study: Study) -> list[PracticeItem]:
    return studies.practice(study.id)


def add(study: Study, text: str, filler: str, expected: int, explanation: str) -> Added:
    item = typed_item(text, [filler])
    return _extend(study, [PracticeItem(item, expected, explanation.strip())])


def add_file(study: Study, source: Path | bytes, name: str = "") -> Added:
    """A practice item for each filler. `gold` is its expected answer, and `explanation` why."""
    items = read_item_file(source, name, ReadOptions(scale=study.scale)).items
    return _extend(study, [_one(item, n) for item in items for n in range(len(item.fillers))])


def remove(study: Study, number: int) -> None:
    """Counting from 1."""
    stored = of_study(study)
    if not 1 <= number <= len(stored):
        raise InputError(f"There is no practice item {number}. The study has {len(stored)}.")
    studies.set_practice(study.id, stored[: number - 1] + stored[number:])


def _one(item: Item, position: int) -> PracticeItem:
    filler = item.fillers[position]
    if not item.gold or not float(item.gold[position]).is_integer():
        raise InputError(
            f"“{filler}” in “{item.sentence}” has no expected answer. Give it as a whole number "
            "in a “gold” column."
        )
    cells = {heading.strip().lower(): cell for heading, cell in item.columns_of(position).items()}
    why = next((cells[heading] for heading in _EXPLANATION if heading in cells), "")
    return PracticeItem(reworded(item, [filler]), int(item.gold[position]), why)


def _extend(study: Study, new: list[PracticeItem]) -> Added:
    """One with the text and filler of a stored one replaces it."""
    for one in new:
        study.scale.checked(one.expected)
        check_text("explanation", one.explanation, MAX_NOTE_LENGTH)
    stored = of_study(study)
    merged = {fingerprint(one.item): one for one in [*stored, *new]}
    if len(merged) > MAX_ITEMS:
        raise InputError(f"There are {len(merged)} practice items. Give at most {MAX_ITEMS}.")
    studies.set_practice(study.id, list(merged.values()))
    added = len(merged) - len(stored)
    return Added("Practice items", added, len(new) - added)
