"""The columns of a study's export. The export is written from this table, and read by it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import Enum, auto
from operator import attrgetter
from typing import Any

from clozeplaus.formats.rows import FileRow, extra_field, number
from clozeplaus.items import TEXT_FIELDS
from clozeplaus.rating_scale import FIVE_POINTS


class Of(Enum):
    """What a column describes, and so what its `cell` is given."""

    STUDY = auto()  # a `store.records.Study`
    FILLER = auto()  # a `studies.transfer.exports.Filler`
    RATER = auto()  # a row of the table `raters`
    RATING = auto()  # a rating, as `store.snapshots` reads it


@dataclass(frozen=True)
class Column:
    """`used` is asked of the study's snapshot whether the study has a use for the column.

    A `private` column has `public` as its cell in an export with pseudonyms, or is left out.
    """

    name: str
    of: Of
    cell: Callable[[Any], object]
    used: Callable[[Any], object] = lambda snapshot: True
    private: bool = False
    public: Callable[[Any], object] | None = None


def time_cell(moment: datetime | None) -> str | None:
    return f"{moment.isoformat(timespec='seconds')}Z" if moment else None


def of_rater(name: str, field: str, *, private: bool = False) -> Column:
    """A field of the table `raters`, if any rater has a value in it."""

    def cell(rater: Any) -> object:
        value = getattr(rater, field)
        return time_cell(value) if isinstance(value, datetime) else value

    def used(snapshot: Any) -> bool:
        return any(getattr(rater, field) is not None for rater in snapshot.raters())

    return Column(name, Of.RATER, cell, used, private)


SIMULATED = Column(
    "simulated", Of.STUDY, lambda _: "simulated", lambda snapshot: snapshot.study.simulated
)
RATER = Column("rater", Of.RATER, attrgetter("name"), private=True, public=attrgetter("pseudonym"))

# The models' scores follow `gold`, the items' extra columns stand before `own_word`, and the
# raters' answers come last.
COLUMNS = [
    RATER,
    Column("item", Of.FILLER, attrgetter("label")),
    Column("filler", Of.FILLER, attrgetter("text")),
    Column("rating", Of.RATING, attrgetter("value")),
    Column("time", Of.RATING, lambda rating: time_cell(rating.rated_at)),
    Column("seconds", Of.RATING, lambda rating: rating.seconds and round(rating.seconds, 3)),
    Column("blind", Of.RATING, attrgetter("blind")),
    Column("excluded", Of.RATING, lambda rating: bool(rating.reason)),
    Column("reason", Of.RATING, attrgetter("reason"), private=True, public=attrgetter("category")),
    *(Column(name, Of.FILLER, attrgetter(f"item.{name}")) for name in (*TEXT_FIELDS, "kind")),
    Column("gold", Of.FILLER, attrgetter("gold")),
    Column(
        "scale",
        Of.STUDY,
        lambda study: f"{study.scale.low} to {study.scale.high}",
        used=lambda snapshot: snapshot.study.scale.points != FIVE_POINTS.points,
    ),
    Column(
        "adjudicated",
        Of.FILLER,
        lambda filler: filler.adjudication and filler.adjudication.value,
        used=lambda snapshot: snapshot.has_adjudications(),
    ),
    Column(
        "adjudication_note",
        Of.FILLER,
        lambda filler: filler.adjudication and filler.adjudication.note,
        used=lambda snapshot: snapshot.has_adjudications(),
        private=True,
    ),
    Column(
        "own_word", Of.RATING, attrgetter("own_word"), lambda snapshot: snapshot.has_own_words()
    ),
    of_rater("consent", "consented"),
    of_rater("consent_time", "consent_at"),
    of_rater("prolific_study", "prolific_study", private=True),
    of_rater("prolific_session", "prolific_session", private=True),
    Column(
        "reason_category",
        Of.RATING,
        attrgetter("category"),
        lambda snapshot: snapshot.has_exclusions(),
    ),
    Column(
        "rater_excluded",
        Of.RATER,
        lambda rater: rater.exclusion_reason is not None,
        used=lambda snapshot: snapshot.has_exclusions(),
    ),
    Column(
        "rating_origin",
        Of.RATING,
        attrgetter("origin"),
        used=lambda snapshot: snapshot.origins() - {"rate page", None},
    ),
    SIMULATED,
]
# What an import needs of the columns that other files do not have.
READ_BACK = ("reason_category", "rater_excluded", "simulated")

_OF_A_MODEL = ("score", "version", "raw", "lower_is_better")


def describes_a_rating(heading: str) -> bool:
    """Whether an export writes this column by itself, so that it is no extra column of an item."""
    endings = tuple(f"_{part}" for part in (*_OF_A_MODEL, "uploaded"))
    return heading.endswith(endings) or any(heading == column.name for column in COLUMNS)


def of_model(model: str, has_scores: bool) -> list[Column]:
    """A model with no head has its raw value and that value's direction in place of a score."""

    def column(part: str) -> Column:
        def cell(filler: Any) -> object:
            value = getattr(filler.scores.get(model), part, None)
            return round(value, 6) if part == "score" and value is not None else value

        return Column(f"{model}_{part}", Of.FILLER, cell)

    parts = ("score", "version") if has_scores else ("raw", "version", "lower_is_better")
    return list(map(column, parts))


@dataclass(frozen=True)
class ExportedScore:
    """A model with no head has a `raw` value in place of a `score`."""

    model: str
    version: str
    raw: float | None
    score: float | None
    lower_is_better: bool


class ScoreColumns:
    """A model is known by its `MODEL_version` column beside `MODEL_score` or `MODEL_raw`."""

    def __init__(self, headings: Sequence[str]) -> None:
        named = [one.removesuffix("_version") for one in headings if one.endswith("_version")]
        self._models = [one for one in named if {f"{one}_score", f"{one}_raw"} & set(headings)]
        self.headings = [f"{model}_{part}" for model in self._models for part in _OF_A_MODEL]

    def read(self, row: FileRow) -> list[ExportedScore]:
        found = []
        for model in self._models:
            cells = {part: row.shown(extra_field(f"{model}_{part}")) for part in _OF_A_MODEL}
            raw, score = number(cells["raw"]), number(cells["score"])
            is_sound = raw is not None if score is None else 1 <= score <= 5
            if cells["version"] and is_sound:
                lower_is_better = cells["lower_is_better"].lower() == "true"
                found.append(ExportedScore(model, cells["version"], raw, score, lower_is_better))
        return found
