"""Ratings from a file: a study's export, or a table collected elsewhere."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from clozeplaus.formats.headers import Schema
from clozeplaus.formats.rows import Row, on_scale, quoted
from clozeplaus.formats.tables import open_table

_REQUIRED = ("rater", "item", "filler", "rating")
_SCHEMA = Schema(
    spellings={
        "rater": ("rater", "raterid", "annotator", "participant", "worker", "workerid"),
        "item": ("item", "itemid", "id"),
        "filler": ("filler", "candidate", "option"),
        "rating": ("rating",),
        "time": ("time",),
        "blind": ("blind",),
        "excluded": ("excluded",),
        "reason": ("reason", "exclusionreason"),
        "sentence": ("sentence",),
    },
    required=[(field,) for field in _REQUIRED],
    advice="Give it a header with “rater”, “item”, “filler” and “rating”.",
)


@dataclass(frozen=True, slots=True)
class RatingRow:
    """`row` is the row's number in its file. The fields after it are optional there.

    `item` is an item's id, and `sentence` tells apart items that share one. `reason` says why the
    rater is `excluded`. `time` is in UTC.
    """

    rater: str
    item: str
    filler: str
    rating: int
    row: int
    time: datetime | None = None
    blind: bool | None = None
    excluded: bool | None = None
    reason: str = ""
    sentence: str = ""


def read_ratings(source: Path | bytes, name: str = "") -> list[RatingRow]:
    """Every rating of a file, or an InputError that lists every fault. `name` is an upload's.

    A row with neither rater nor rating is a filler that nobody has rated, and is passed over.
    """
    with open_table(source, name, _SCHEMA) as table:
        return [_rating(row) for row in table.rows if row.text("rater") or row.text("rating")]


def _rating(row: Row) -> RatingRow:
    given = {field: row.name(field) for field in _REQUIRED}
    for field, text in given.items():
        if not text:
            row.fault(field, "This is empty. Fill it in or remove the row.")
    rating = on_scale(given["rating"])
    if rating is None or not rating.is_integer():
        row.fault("rating", f"{quoted(given['rating'])} is not a rating. Give 1, 2, 3, 4 or 5.")
    return RatingRow(
        rater=given["rater"],
        item=given["item"],
        filler=given["filler"],
        rating=int(rating or 0),
        row=row.number,
        time=row.time("time"),
        blind=row.flag("blind"),
        excluded=row.flag("excluded"),
        reason=row.text("reason"),
        sentence=row.text("sentence"),
    )
