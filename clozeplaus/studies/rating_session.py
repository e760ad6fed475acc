"""What a rater does on the Rate page. Nothing here knows a score or another person's rating."""

from clozeplaus.store import turns
from clozeplaus.store.records import Rater
from clozeplaus.store.turns import before, current, rated, skip, standing, unskip
from clozeplaus.studies.validation import checked_note, checked_rating

__all__ = ["before", "current", "flag", "rate", "rated", "skip", "standing", "unskip"]


def rate(rater: Rater, filler_id: int, value: int, seconds: float | None = None) -> None:
    """Committed on return. `seconds` is how long the filler was on screen."""
    turns.rate(rater, filler_id, checked_rating(value), seconds)


def flag(rater: Rater, filler_id: int, comment: str) -> None:
    turns.flag(rater, filler_id, checked_note(comment, "comment"))
