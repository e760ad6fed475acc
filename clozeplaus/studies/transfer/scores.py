"""Scores that a model gave elsewhere, as one of a study's models."""

import hashlib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from clozeplaus.errors import InputError
from clozeplaus.formats.options import DEFAULT_OPTIONS, ReadOptions
from clozeplaus.formats.rows import Faults, all_quoted, quoted
from clozeplaus.formats.scores import ScoreRow, read_scores
from clozeplaus.formats.tables import name_of, named
from clozeplaus.names import checked_name
from clozeplaus.store import scores
from clozeplaus.store.records import Study
from clozeplaus.store.scores import NewScore
from clozeplaus.studies import model_choice
from clozeplaus.studies.matching import Matcher, Place, Unmatched

UNMATCHED_SHOWN = 10
# What the report's tables call people's values and their own columns.
_RESERVED = frozenset(
    {"ensemble", "people", "raters", "mean rating", "mean_rating", "mean", "rating", "ratings"}
    | {"item", "filler", "sentence", "kind", "gold"}
)


@dataclass(frozen=True)
class Upload:
    """What a file's scores amount to in a study. `unmatched` has each such row's number and why."""

    model: str
    covered: int
    fillers: int
    unmatched: list[tuple[int, str]]
    empty: int
    replaced: int
    notes: list[str]

    def summary(self) -> str:
        parts = [
            f"{self.model} covers {self.covered:,} of the study’s {self.fillers:,} fillers "
            f"({100 * self.covered // self.fillers}%).",
            f"Unmatched rows: {len(self.unmatched):,}.",
        ]
        if self.empty:
            parts.append(f"Rows with no score: {self.empty:,}.")
        if self.replaced:
            parts.append(f"This takes the place of its {self.replaced:,} earlier scores.")
        return " ".join(parts)

    def details(self) -> list[str]:
        return [*_listed(self.unmatched), *self.notes]


def add(
    study: Study,
    model: str,
    source: Path | bytes,
    name: str = "",
    options: ReadOptions = DEFAULT_OPTIONS,
    *,
    lower_is_better: bool = False,
    dry_run: bool = False,
) -> Upload:
    """Make a file's scores those of `model`, in place of earlier ones. `name` is an upload's."""
    status, model = model_choice.status(study), _checked_model(model)
    read = read_scores(source, name, options)
    if read.verdicts and lower_is_better:
        raise InputError("The file holds verdicts, not numbers. Leave out “lower is better”.")
    stored = scores.uploaded_values(study.id, model)
    with named(name_of(source, name)):
        values, aside, unmatched = _match(read.rows, Matcher(study), stored)
    if not values:
        cause = "No row has both a score and a filler of this study, so nothing was added."
        raise InputError("\n".join([cause, *_listed(unmatched)]))
    notes = list(read.notes)
    if read.verdicts:
        notes.append("The file holds verdicts. They are ranked as 1, 3 and 5.")
    if not dry_run:
        given = [row.value for row in read.rows], lower_is_better
        version = f"upload-{hashlib.sha256(repr(given).encode()).hexdigest()[:12]}"
        new = [
            NewScore(key, model, version, value, value if read.verdicts else None, lower_is_better)
            for key, value in (values | aside).items()
        ]
        scores.replace_uploaded(study.id, model, new)
    earlier = status.models[model].scored if model in status.models else 0
    empty = sum(row.value is None for row in read.rows)
    return Upload(model, len(values), status.fillers, unmatched, empty, earlier, notes)


def remove(study: Study, model: str) -> None:
    """Delete an uploaded model with its scores."""
    uploaded = [name for name, one in model_choice.status(study).models.items() if one.uploaded]
    if model not in uploaded:
        have = f"It has {all_quoted(uploaded)}." if uploaded else "It has none."
        raise InputError(f"The study has no uploaded model {quoted(model)}. {have}")
    scores.replace_uploaded(study.id, model, [])


def _checked_model(model: str) -> str:
    model = checked_name(model, "model")
    if model.lower() in _RESERVED or model_choice.is_model(model):
        raise InputError(
            f"{quoted(model)} already names a model or a column here. Choose another name, such "
            f"as {quoted('my-' + model)}."
        )
    return model


def _listed(unmatched: Sequence[tuple[int, str]]) -> list[str]:
    lines = [f"Row {number}: {why}" for number, why in unmatched[:UNMATCHED_SHOWN]]
    more = len(unmatched) - len(lines)
    return [*lines, f"… and {more:,} more."] if more else lines


def _match(
    rows: Sequence[ScoreRow], matcher: Matcher, stored: Mapping[int, float]
) -> tuple[dict[int, float], dict[int, float], list[tuple[int, str]]]:
    """By the filler's id, the values of fillers in use and of others; and the rows of neither.

    The others' are kept beside their wording, where they show that a file has come again.
    """
    numbers = defaultdict(set)
    for row in rows:
        numbers[row.about.item].add(row.about.number)
    located, unmatched = [], []
    for row in (row for row in rows if row.value is not None):
        try:
            located.append((row, _places(row, matcher, numbers[row.about.item])))
        except Unmatched as cause:
            unmatched.append((row.row, str(cause)))
    # Where an item was rated again, a file that repeats all its earlier scores is of that wording.
    changed = {
        places[0].stored.id
        for row, places in located
        if places[1:] and row.value not in (stored.get(one.filler_id) for one in places[1:])
    }
    faults, values, aside = Faults(), dict[int, float](), dict[int, float]()
    firsts: dict[int, ScoreRow] = {}
    for row, places in located:
        same = (one for one in places if stored.get(one.filler_id) == row.value)
        place = places[0] if places[0].stored.id in changed else next(same, places[0])
        first = firsts.setdefault(place.filler_id, row)
        # A filler that its item lists twice has a row for each number, and keeps the first score.
        if first.value != row.value and first.about.number == row.about.number:
            faults.add(
                row.row, "score", f"This filler has another score in row {first.row}. Keep one."
            )
        if why := _not_scored(place, matcher):
            unmatched.append((row.row, why))
        if not place.stored.is_check:
            (aside if why else values).setdefault(place.filler_id, row.value or 0.0)
    faults.check()
    return values, aside, sorted(unmatched)


def _places(row: ScoreRow, matcher: Matcher, numbers: set[int]) -> list[Place]:
    places, number = matcher.locate(row.about), row.about.number
    if number and matcher.is_renumbered(places[0], number, numbers):
        cause = (
            f"Filler {number} of item {quoted(row.about.item)} was {quoted(places[0].text)} when"
        )
        raise Unmatched(
            "filler", f"{cause} it was added, and is another now. Give the fillers by their text."
        )
    return places


def _not_scored(place: Place, matcher: Matcher) -> str:
    item = f"Item {quoted(matcher.labels[place.version.owner.id])}"
    if place.stored.replaced_by is not None:
        return (
            f"{item} has been corrected, and this is {quoted(place.text)} in its earlier wording."
        )
    if place.stored.is_check:
        return f"{item} is a check item, and is not scored."
    return f"{item} is retired, and is not scored." if place.stored.retired else ""
