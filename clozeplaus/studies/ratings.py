"""What the Score page sends to a study: items, and ratings given in sight of the scores."""

from collections.abc import Mapping
from dataclasses import dataclass

from clozeplaus.errors import InputError
from clozeplaus.items import Item
from clozeplaus.names import checked_name
from clozeplaus.phrases import counted
from clozeplaus.rating_scale import FIVE_POINTS
from clozeplaus.results import Result
from clozeplaus.store import seen_ratings as stored
from clozeplaus.store import studies
from clozeplaus.store.records import Study
from clozeplaus.studies import manage, model_choice


@dataclass(frozen=True)
class Saved:
    stored: int
    cleared: int


def send(study: Study, *items: Item) -> str:
    """Add each item, or its new fillers to the one with its text. Returns what to say."""
    sent = [stored.send(study.id, item) for item in items]
    grown = [added for added, had_text in sent if had_text]
    if len(items) > 1:
        known = f" Already in the study: {len(grown):,}." if grown else ""
        more = f" They gain {counted(sum(grown), 'filler')}." if sum(grown) else ""
        return f"Items added: {len(items) - len(grown):,}.{known}{more}"
    if not grown:
        return "The item is added."
    if not sum(grown):
        return "The study has this item already."
    return f"The study had this sentence, which now has {counted(sum(grown), 'more filler')}."


def seen_ratings(item: Item, rater: str) -> dict[str, int]:
    """By filler text, what this rater has stored for the item in the default study."""
    study = studies.named(manage.DEFAULT_STUDY)
    return stored.of_rater(study.id, checked_name(rater, "rater"), item) if study else {}


def save_seen_ratings(
    item: Item, result: Result, rater: str, ratings: Mapping[str, int | None]
) -> Saved:
    """Save ratings by filler text to the default study, as not blind, with `result`'s scores.

    None clears the rater's stored rating of that filler.
    """
    name = checked_name(rater, "rater")
    if strangers := [filler for filler in ratings if filler not in item.fillers]:
        raise InputError(f"“{strangers[0]}” is not one of the item’s fillers. Score it first.")
    given = {
        text: FIVE_POINTS.checked(value) for text, value in ratings.items() if value is not None
    }
    cleared = [text for text in seen_ratings(item, name) if text in ratings and text not in given]
    if not given and not cleared:
        raise InputError("No filler is rated yet. Give at least one a rating from 1 to 5.")
    study = manage.find(manage.DEFAULT_STUDY)
    if study.scale.points != FIVE_POINTS.points:
        raise InputError(
            f"These ratings go to the study “{study.name}”, whose scale was changed to "
            f"{study.scale}. Set it back to {FIVE_POINTS}."
        )
    stored.save(study.id, name, item, given, cleared, model_choice.for_study(study, result))
    return Saved(len(given), len(cleared))


def note_seen(item: Item, rater: str) -> None:
    """From now on, this rater's ratings of this sentence are not blind, in any study."""
    stored.note_seen(checked_name(rater, "rater"), item)
