# FORWARD: use clozeplaus.store.ratings
from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True)
class NewRating:
    """`finished` is false for an item that its rater left. `left_out` is why it does not count."""

    filler_id: int
    value: int
    blind: bool
    rated_at: datetime | None = None
    seconds: float | None = None
    finished: bool = True
    left_out: str | None = None


@dataclass(frozen=True)
class ImportedRating:
    rater: str
    item_id: int
    rating: NewRating


@dataclass(frozen=True)
class Written:
    """Each rating is one of the first three. `left_out` counts those that were newly left out."""

    added: int = 0
    replaced: int = 0
    unchanged: int = 0
    left_out: int = 0

    def __add__(self, other: "Written") -> "Written":
        return Written(**{name: count + vars(other)[name] for name, count in vars(self).items()})
