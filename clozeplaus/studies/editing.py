"""Changing a study's items: corrections, gold scores, retiring, more raters, adjudication."""

from collections.abc import Mapping, Sequence
from typing import Any

from clozeplaus.errors import InputError
from clozeplaus.items import TEXT_FIELDS, Item, check_text, make_item
from clozeplaus.store import corrections, item_changes, item_tables
from clozeplaus.store import items as stored_items
from clozeplaus.store.corrections import Correction
from clozeplaus.store.records import StoredItem
from clozeplaus.studies import data, manage, raters
from clozeplaus.studies.validation import MAX_NOTE_LENGTH

MAX_MORE_RATERS = 1_000


def has_items(study: str) -> bool:
    return stored_items.any_in(manage.find(study).id)


def labels(study: str) -> dict[int, str]:
    """By `item_id`, the id that pages, commands and exports call the item."""
    return data.numbered_ids(stored_items.file_ids(manage.find(study).id))


def find_item(study: str, label: str, *, check: bool = False) -> int:
    return find_items(study, [label], check=check)[0]


def find_items(study: str, wanted: Sequence[str], *, check: bool = False) -> list[int]:
    """Each one's `item_id`. A check item that shares its id with an ordinary one needs `check`."""
    every = stored_items.file_ids(manage.find(study).id)
    named = data.numbered_ids(every)
    known = {named[one]: one for one, is_check, _ in every if is_check}
    if not check:
        known |= {named[one]: one for one, is_check, _ in every if not is_check}
    for label in wanted:
        if label not in known:
            shared = [f"“{named[one]}”" for one, _, given in every if given == label]
            advice = f"Choose one of {', '.join(shared)}." if shared[1:] else ""
            raise InputError(
                f"The study has no {'check ' if check else ''}item “{label}”. "
                + (advice or "`clozeplaus study items` lists them.")
            )
    return [known[label] for label in wanted]


def stored(study: str, item_id: int) -> StoredItem:
    return item_tables.one(manage.find(study).id, item_id)


def reworded(item: Item, fillers: Sequence[str] | None = None, **texts: str) -> Item:
    """`item` with these `TEXT_FIELDS` and fillers, checked, and ready for `correct`."""
    given: dict[str, Any] = {name: texts.get(name, getattr(item, name)) for name in TEXT_FIELDS}
    new = make_item(given.pop("sentence"), item.fillers if fillers is None else fillers, **given)
    for position, filler in enumerate(new.fillers):
        if filler in new.fillers[:position]:
            raise InputError(f"The filler “{filler}” is given twice. Remove one of them.")
    return new


def correct(
    study: str, item_id: int, new: Item, *, keep_ratings: bool, edition: int | None = None
) -> Correction:
    """See `store.corrections`. Without `keep_ratings` the item is rated again from the start."""
    found = manage.find(study)
    for gold in new.gold:
        found.scale.checked_mean(gold, "gold score")
    return corrections.correct(found.id, item_id, new, keep_ratings=keep_ratings, edition=edition)


def add_filler(study: str, item_id: int, filler: str) -> Correction:
    """The item keeps its ratings, and goes back to raters for the new filler."""
    old = stored(study, item_id)
    new = reworded(old.item, [*old.item.fillers, filler])
    return correct(study, item_id, new, keep_ratings=True, edition=old.edition)


def set_gold(study: str, item_id: int, gold: Mapping[str, float | None]) -> int:
    """By filler, on the study's scale; None removes one. Returns how many changed."""
    found = manage.find(study)
    for filler, value in gold.items():
        if value is not None:
            found.scale.checked_mean(value, f"gold score of “{filler}”")
    return item_changes.set_gold(found.id, item_id, gold)


def retire(study: str, item_ids: Sequence[int]) -> int:
    """Nobody is offered these items, and they leave the results. Their ratings are kept."""
    return item_changes.set_retired(manage.find(study).id, item_ids, True)


def restore(study: str, item_ids: Sequence[int]) -> int:
    return item_changes.set_retired(manage.find(study).id, item_ids, False)


def ask_more(study: str, item_ids: Sequence[int], more: int) -> int:
    """Raise the number of raters for these items by `more`, or lower it towards the study's."""
    if not 0 < abs(more) <= MAX_MORE_RATERS:
        raise InputError(f"Cannot ask for {more} more raters. Give 1 to {MAX_MORE_RATERS:,}.")
    return item_changes.ask_more(manage.find(study).id, item_ids, more)


def leave_out(study: str, item_id: int, filler: str, rater: str, reason: str | None) -> None:
    """Leave one rating out of the results. With None it counts again."""
    filler_id = item_changes.filler_id_of(stored(study, item_id), filler)
    raters.leave_out(study, rater, filler_id, reason)


def disputed(study: str) -> list[int]:
    """The items with a filler, not adjudicated, whose ratings lie over half the scale apart."""
    return item_tables.disputed(manage.find(study))


def adjudicate(study: str, item_id: int, filler: str, value: float | None, note: str = "") -> None:
    """Record the lead's decision beside the filler's ratings, which stay. None removes it."""
    found = manage.find(study)
    check_text("note", note, MAX_NOTE_LENGTH)
    if value is not None:
        found.scale.checked_mean(value, "adjudicated value")
    item_changes.adjudicate(found.id, item_id, filler, value, note.strip())
