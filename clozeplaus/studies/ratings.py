"""Ratings given on the Score page, in sight of the scores."""

from collections.abc import Mapping

from clozeplaus.errors import InputError
from clozeplaus.items import Item
from clozeplaus.results import Result
from clozeplaus.store import ratings as stored_ratings
from clozeplaus.studies import manage
from clozeplaus.studies.validation import checked_name, checked_rating


def save_seen_ratings(item: Item, result: Result, rater: str, ratings: Mapping[str, int]) -> None:
    """Save ratings by filler text to the default study, as not blind, with `result`'s scores."""
    name = checked_name(rater, "rater")
    if not ratings:
        raise InputError("No filler is rated yet. Give at least one a rating from 1 to 5.")
    if strangers := [filler for filler in ratings if filler not in item.fillers]:
        raise InputError(f"“{strangers[0]}” is not one of the item’s fillers. Score it first.")
    values = {filler: checked_rating(value) for filler, value in ratings.items()}
    stored_ratings.save_seen(manage.find(manage.DEFAULT_STUDY).id, name, item, values, result)


def note_seen(item: Item, rater: str) -> None:
    """From now on, this rater's ratings of this sentence are not blind, in any study."""
    stored_ratings.note_seen(checked_name(rater, "rater"), item)
