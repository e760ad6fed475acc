"""Ratings from a file: a study's export, or a table collected elsewhere."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from itertools import chain, islice
from pathlib import Path

from clozeplaus.errors import InputError
from clozeplaus.formats import rating_columns
from clozeplaus.formats.exported_scores import ExportedScore, ScoreColumns
from clozeplaus.formats.headers import MissingColumns
from clozeplaus.formats.numbers import ScaleCheck, is_missing, number
from clozeplaus.formats.options import DEFAULT_OPTIONS, ReadOptions
from clozeplaus.formats.rows import FileRow, extra_field, listed, quoted
from clozeplaus.formats.tables import FileTable, open_table
from clozeplaus.rating_scale import RatingScale

# From a column's heading or its question, the item's id and the filler that it holds ratings of.
Identify = Callable[[str], tuple[str, str] | None]

_EMPTY = "This is empty. Fill it in or remove the row."
# The columns of an export that repeat what the study's items say.
_OF_THE_ITEM = ("title", "section", "previous", "following", "kind", "gold")
_ENOUGH_TO_SEE_THE_SCALE = 30


@dataclass(frozen=True, slots=True)
class RatingRow:
    """`row` is the row's number in its file. The fields after it are optional there.

    `item` is an item's id, and is empty if `sentence` alone names the item. `filler` is empty if
    it stands in `sentence`. `reason` says why the rating is `excluded`. `time` is in UTC.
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
    seconds: float | None = None


@dataclass
class RatingFile:
    """`missing` counts empty and NA ratings, and `columns` has the heading of each field.

    `scores` are an export's, by the number of the first row of their filler.
    """

    rows: list[RatingRow] = field(default_factory=list)
    missing: int = 0
    notes: list[str] = field(default_factory=list)
    columns: dict[str, str] = field(default_factory=dict)
    unit: str = "Row"
    scores: dict[int, list[ExportedScore]] = field(default_factory=dict)

    @property
    def is_export(self) -> bool:
        return self.columns.keys() >= {"time", "blind", "excluded", "reason"}


def read_rating_file(
    source: Path | bytes,
    name: str = "",
    options: ReadOptions = DEFAULT_OPTIONS,
    identify: Identify = lambda heading: None,
) -> RatingFile:
    """Every rating of a file, or an InputError that lists every fault. `name` is an upload's."""
    try:
        with open_table(source, name, rating_columns.long_schema(options)) as table:
            return _Reader(table, options.scale).long()
    except MissingColumns:
        wide = rating_columns.wide_schema(options)
        with suppress(MissingColumns), open_table(source, name, wide) as table:
            return _Reader(table, options.scale).wide(identify)
        raise


class _Reader:
    def __init__(self, table: FileTable, scale: RatingScale) -> None:
        self._table, self._scale = table, scale
        self._found = RatingFile(columns=dict(table.columns))
        self._check = ScaleCheck(scale, "ratings")
        labels = zip(scale.point_labels, scale.points, strict=True)
        self._labelled = {label.casefold(): point for label, point in labels if label}
        self._questions, self._rows = _without_survey_headers(table)

    def long(self) -> RatingFile:
        ends = [one[6:] for one in self._table.columns if one.startswith("rating")]
        scores, scored = ScoreColumns(self._table.extra), set()
        for row in self._responses():
            self._check_stated_scale(row)
            for end in ends:
                if end and not (row.text(f"filler{end}") or row.text(f"rating{end}")):
                    continue
                if (value := self._value(row, f"rating{end}")) is not None:
                    self._found.rows.append(rating := _rating(row, value, f"filler{end}"))
                    if (key := (rating.item, rating.sentence, rating.filler)) not in scored:
                        scored.add(key)
                        self._found.scores[row.number] = scores.read(row)
        known = (*scores.headings, *(_OF_THE_ITEM if self._found.is_export else ()))
        return self._finished([one for one in self._table.unused if one not in known])

    def wide(self, identify: Identify) -> RatingFile:
        roles, fillers = self._table.schema.roles(self._table.headings), {}
        for heading in self._table.extra:
            if heading in roles:
                target = identify(roles[heading])
                if ":" in roles[heading] and not target:
                    raise InputError(
                        f"The study has no item and filler {quoted(roles[heading])}. Write an "
                        "item’s id, a colon and one of its fillers."
                    )
            else:
                target = identify(self._questions.get(heading, "")) or identify(heading)
            if target:
                fillers[heading] = target
        if not fillers:
            raise MissingColumns("No column is a filler’s.")
        for row in self._responses():
            for heading, target in fillers.items():
                if (value := self._value(row, extra_field(heading))) is not None:
                    rater = _required(row, "rater")
                    self._found.rows.append(RatingRow(rater, *target, value, row.number))
        self._found.columns |= {":".join(target): one for one, target in fillers.items()}
        self._found.notes.append(
            f"Each row is read as one rater, named in {quoted(self._table.columns['rater'])}. "
            f"Columns that are read as fillers: {len(fillers):,}."
        )
        return self._finished([one for one in self._table.extra if one not in fillers])

    def _responses(self) -> Iterator[FileRow]:
        previews = 0
        for row in self._rows:
            self._found.unit = row.faults.unit
            if row.cells.get(extra_field("DistributionChannel")) == "preview":
                previews += 1
            else:
                yield row
        if previews:
            self._found.notes.append(f"Previews of the survey, passed over: {previews:,}.")

    def _value(self, row: FileRow, field: str) -> int | None:
        text = row.text(field)
        if is_missing(text):
            self._found.missing += 1
            return None
        value = self._labelled.get(text.casefold(), number(text))
        if value is None or value != int(value):
            remedy = f"Give a whole number from {self._scale.low} to {self._scale.high}."
            row.fault(field, f"{quoted(text)} is not a rating. {remedy}")
            return self._scale.low  # so that the row's other faults are found too
        self._check.see(value, row, field)
        return int(value)

    def _check_stated_scale(self, row: FileRow) -> None:
        stated = re.fullmatch(r"(\d) to (\d)", row.shown("scale"))
        if stated and tuple(map(int, stated.groups())) != (self._scale.low, self._scale.high):
            raise InputError(
                f"Its ratings are on the scale {stated[1]}–{stated[2]}, but the study’s is "
                f"{self._scale}. Import it into a study with `--scale {stated[1]}-{stated[2]}`."
            )

    def _finished(self, unused: list[str]) -> RatingFile:
        seen, scale = self._check, self._scale
        seen.check()
        if unused:
            self._found.notes.append(f"These columns are not used: {listed(unused)}.")
        is_narrower = seen.high - seen.low <= scale.high - scale.low - 2
        is_telling = len(self._found.rows) >= _ENOUGH_TO_SEE_THE_SCALE
        if is_narrower and is_telling and "scale" not in self._table.fields:
            self._found.notes.append(
                f"The ratings run only from {seen.low:g} to {seen.high:g}. They are taken as they "
                f"are, on the study’s scale of {scale}."
            )
        return self._found


def _without_survey_headers(table: FileTable) -> tuple[dict[str, str], Iterator[FileRow]]:
    """Qualtrics puts each column's question below the headings, and then a row of its own ids."""
    first = list(islice(table.rows, 2))
    texts = [table.texts(row) for row in first]
    is_ids = [any(cell.startswith('{"ImportId"') for cell in one.values()) for one in texts]
    if is_ids == [False, True] or texts[0].get("ResponseId") == "Response ID":
        return texts[0], chain(first[1 + any(is_ids) :], table.rows)
    return {}, chain(first[is_ids[0] :], table.rows)


def _required(row: FileRow, field: str) -> str:
    if not (text := row.name(field)):
        row.fault(field, _EMPTY)
    return text


def _rating(row: FileRow, value: int, filler_field: str) -> RatingRow:
    sentence = row.text("sentence")
    item, filler = (
        row.name(one) if sentence else _required(row, one) for one in ("item", filler_field)
    )
    seconds = number(row.shown("seconds"))
    return RatingRow(
        rater=_required(row, "rater"),
        item=item,
        filler=filler,
        rating=value,
        row=row.number,
        time=row.time("time"),
        blind=row.flag("blind"),
        excluded=row.flag("excluded"),
        reason=row.text("reason"),
        sentence=sentence,
        seconds=seconds if seconds is not None and seconds >= 0 else None,
    )
