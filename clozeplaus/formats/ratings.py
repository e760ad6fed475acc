"""Ratings from a file: a study's export, or a table collected elsewhere."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial
from pathlib import Path

from clozeplaus.errors import InputError
from clozeplaus.formats import blanks, surveys
from clozeplaus.formats.export_columns import (
    READ_BACK,
    ExportedScore,
    ScoreColumns,
    describes_a_rating,
)
from clozeplaus.formats.headings import Chosen, Column, Role, Schema, either, same_groups
from clozeplaus.formats.item_columns import (
    CONTEXT,
    ITEM_ID,
    PAIR_ID,
    RATER,
    RATING,
    SENTENCE,
    is_bare_na,
    is_export,
    numbered,
)
from clozeplaus.formats.options import DEFAULT_OPTIONS, IGNORE, Answer, Question, ReadOptions
from clozeplaus.formats.rows import (
    EMPTY,
    FileRow,
    Mention,
    ScaleCheck,
    all_quoted,
    extra_field,
    is_missing,
    number,
    quoted,
)
from clozeplaus.formats.surveys import StudyItems
from clozeplaus.formats.tables import FileTable, open_table
from clozeplaus.rating_scale import RatingScale

# What a user can assign a column to. In a survey, ITEM:FILLER is a role as well.
ROLES = (
    *("rater", "item", "sentence", "filler", "rating"),
    *("time", "seconds", "blind", "excluded", "reason"),
)

_LONG = "rater item|item#|sentence|sentence# filler|filler#|sentence|sentence# rating|rating#"
_FORM_TIMES = f"starttime {surveys.TIMESTAMP}".split()
_ENOUGH_TO_SEE_THE_SCALE = 30
_CONVERT = "Convert the file to the study’s scale, or change the study’s."
_LABEL_STUDIO_CELL = re.compile(r"""\[\{["']rating["']: ?([\d.]+)\}\]""")
_AGAINST = re.compile(
    r"\b(im(plausible|possible|probable)|un(likely|natural|acceptable|grammatical)|not|no|never"
    r"|nonsens\w+|bad|odd|weird|strange|disagree|least|worst)\b"
)
_FOR = re.compile(
    r"\b(plausible|possible|probable|likely|natural|acceptable|grammatical|sense|good|agree|best"
    r"|perfect|fine)\b"
)
_STATED_LABEL = re.compile(
    r"\b(\d{1,2}) ?(?:[-=:–(]|is|means) ?(?:(?!to\b|and\b)[a-z]+ ?){1,5}", re.I
)
_HEDGED = re.compile(r"\b(neither|less|barely|hardly|slightly|sure|problem|doubt)\b")


@dataclass(frozen=True, slots=True)
class RatingRow:
    """`row` is the row's number in its file, and `column` the rating's heading in a survey.

    `reason` says why the rating is `excluded`. `time` is in UTC. `exported` has the cells that
    only a study's own export has.
    """

    rater: str
    about: Mention
    rating: int
    row: int
    time: datetime | None = None
    blind: bool | None = None
    excluded: bool | None = None
    reason: str = ""
    seconds: float | None = None
    column: str = ""
    exported: Mapping[str, str] = field(default_factory=dict)


@dataclass
class RatingFile:
    """`missing` counts empty and NA ratings, and `columns` has the heading of each role.

    `scores` are an export's, by the number of the first row of their filler.
    """

    rows: list[RatingRow] = field(default_factory=list)
    missing: int = 0
    notes: list[str] = field(default_factory=list)
    columns: dict[str, str] = field(default_factory=dict)
    unit: str = "Row"
    is_export: bool = False
    scores: dict[int, list[ExportedScore]] = field(default_factory=dict)


def read_rating_file(
    source: Path | bytes,
    name: str = "",
    options: ReadOptions = DEFAULT_OPTIONS,
    study: StudyItems | None = None,
) -> RatingFile:
    """Every rating of a file, or an InputError that lists every fault. `name` is an upload's.

    Without the `study`, a survey's columns cannot be told.
    """
    with open_table(source, name, schema(options, study)) as table:
        found = _Reader(table, study).read()
    found.notes += table.notes
    return found


def schema(options: ReadOptions, study: StudyItems | None = None) -> Schema:
    """A row for each rating, a row an item with `filler1` and `rating1`, or a row a rater."""

    def is_known(column: Column, as_mention: Callable[[str], Mention]) -> bool:
        """Whether the study knows some of the cells."""
        cells = list(dict.fromkeys(filter(None, column.cells)))[:30]
        if study is None:
            return bool(cells) and not column.holds_marks
        return any(study.fitting(as_mention(one)) for one in cells)

    def is_sentence(column: Column, _: Chosen) -> bool:
        return is_known(column, lambda one: Mention(sentence=one))

    def is_context(field: str, column: Column, chosen: Chosen) -> bool:
        """A `title` or a `section` may be the survey's own."""
        empty = [""] * len(column.cells)
        items, sentences = (
            chosen[one].cells if one in chosen else empty for one in ("item", "sentence")
        )
        mentions = (
            Mention(item, sentence, context=((field, cell),))
            for item, sentence, cell in zip(items, sentences, column.cells[:200], strict=False)
            if cell
        )
        return any(study is None or study.fitting(one) for one in mentions)

    def is_rating(column: Column, _: Chosen) -> bool:
        """Not a task's input, whether an answer was right, or a sentence's condition."""
        if column.written.lower().startswith("input."):
            return False
        if column.word == "rating":
            return bool(column.filled)
        is_condition = {cell.lower() for cell in column.filled} <= {"plausible", "implausible"}
        return holds_ratings(column, options.scale) and not (column.holds_marks or is_condition)

    def same_ratings(one: Column, other: Column) -> bool:
        values = ([_value(cell, options.scale) for cell in each.cells] for each in (one, other))
        return next(values) == next(values)

    def may_name_the_filler(column: Column, chosen: Chosen) -> bool:
        """Whole sentences need no filler, and a word beside them may be any of theirs."""
        sentence = chosen.get("sentence")
        if not sentence or sentence.mostly(blanks.has_blank):
            return True
        return not (column.holds_marks or column.mostly(" ".join(sentence.cells).__contains__))

    roles = {
        "rater": Role(
            f"{RATER} respondent respondentid user userid username name emailaddress email "
            f"participantprivateid | responseid submissionid {surveys.IBEX_RATER} | "
            f"starttime | id | {surveys.TIMESTAMP}",
            _names_people,
            same_groups,
        ),
        "item": Role(
            f"item | itemnum {ITEM_ID} {PAIR_ID} | id",
            lambda column, _: column.word == "item" or is_known(column, Mention),
        ),
        "sentence": Role(
            SENTENCE,
            is_sentence,
            either,
            lambda column, chosen: column.word == "sentence" or "item" not in chosen,
        ),
        "filler": Role(
            "filler candidate option target choice completion word",
            lambda column, _: is_known(column, lambda one: Mention(filler=one)),
            needed=may_name_the_filler,
        ),
        "item#": Role(
            "item | itemid", lambda one, _: is_known(one, Mention), needed=lambda *_: False
        ),
        "sentence#": Role("sentence", is_sentence, needed=lambda *_: False),
        "filler#": Role("filler | candidate option"),
        "rating": Role(f"{RATING} answer", is_rating, same_ratings),
        "rating#": Role("rating score", is_rating, same_ratings),
        **{field: Role(field) for field in ("time", "seconds", "blind", "scale")},
        "excluded": Role(
            "excluded | exclude",
            lambda one, _: one.holds_marks,
            needed=lambda one, _: one.word == "excluded",
        ),
        "label": Role("ratinglabel ratingtext responselabel responsetext scorelabel", same=either),
        "reason": Role("reason | exclusionreason"),
        **{
            field: Role(
                headings,
                partial(is_context, field),
                needed=lambda _, chosen: is_export(list(chosen)),
            )
            for field, headings in CONTEXT.items()
        },
    }
    advice = (
        "Give it a header with “rater”, “item”, “filler” and “rating”, or a “rater” and a column "
        "for each filler, headed like “tea:leaves”. Or say which column is which "
        f"({options.advice('rater')})."
    )
    return Schema(roles, [_LONG, "rater"], ROLES, advice, options, _passed_over)


def _passed_over(columns: Sequence[Column]) -> list[str]:
    headings = [one.heading for one in columns]
    if is_export(headings):  # its other columns are the items' and the raters' own
        return [one for one in headings if not describes_a_rating(one)]
    return surveys.passed_over(columns)


def holds_ratings(column: Column, scale: RatingScale) -> bool:
    """On any scale, so that another one is named as the fault that it is."""
    return column.mostly(lambda cell: _value(cell, scale) in range(-10, 101))


def _names_people(column: Column, _: Chosen) -> bool:
    """An anonymous form leaves these columns empty, or writes "anonymous" in each row."""
    return column.word == "rater" or column.mostly(lambda cell: cell.lower() != "anonymous")


def _value(text: str, scale: RatingScale) -> float | None:
    if found := _LABEL_STUDIO_CELL.fullmatch(text):
        text = found[1]
    return number(text) if (point := _point(text, scale)) is None else point


def _point(label: str, scale: RatingScale) -> int | None:
    points = zip(map(str.casefold, scale.point_labels), scale.points, strict=True)
    return dict(points).get(label.casefold()) if label else None


def _contradiction(text: str, value: int, scale: RatingScale) -> str:
    """What is wrong if the label beside a number belongs elsewhere on the scale."""
    label = re.sub(r"^[\W\d]+|[\W\d]+$", "", text).casefold()
    side = 2 * value - scale.low - scale.high
    is_end, ends = value in (scale.low, scale.high), (scale.low, scale.high)
    if _point(text, scale) is not None:
        return ""
    if (point := _point(label, scale)) is not None:
        # A survey may call its ends just "implausible" and "plausible".
        is_near = is_end and point not in ends and (2 * point - sum(ends)) * side > 0
        return "" if point == value or is_near else f"{quoted(label)} is the study’s {point}"
    leaning = -1 if _AGAINST.search(label) else 1 if _FOR.search(label) else 0
    # Where the low end is "not at all", its neighbour may be "somewhat plausible".
    if (is_end or side > 0) and leaning * side < 0 and not _HEDGED.search(label):
        return f"in the study {scale.high} is the most plausible"
    return ""


def _check_stated_labels(question: str, scale: RatingScale) -> None:
    """A question may say what its numbers mean, as in "(1 = very plausible, 5 = not at all)"."""
    found = list(_STATED_LABEL.finditer(question))
    for stated in (one for one in found if found[1:] or "=" in one[0]):
        if wrong := _contradiction(stated[0], int(stated[1]), scale):
            raise InputError(
                f"A question says {quoted(stated[0].strip())}, but {wrong}. {_CONVERT}"
            )


class _Reader:
    def __init__(self, table: FileTable, study: StudyItems | None) -> None:
        self._table, self._study, self._options = table, study, table.schema.options
        self._found = RatingFile(unit=table.faults.unit, is_export=is_export(table.headings))
        self._check = ScaleCheck(self._options.scale, "ratings")
        self._values: dict[str, tuple[float | None, str]] = {}
        self._ignoring_time = ""

    def read(self) -> RatingFile:
        table, found = self._table, self._found
        questions = surveys.take_questions(table)
        responses = None if found.is_export else surveys.Responses(table)
        columns = table.sample()
        chosen = table.choose(columns)
        if not table.peek(1):
            left_out = responses.notes() if responses else []
            raise InputError(" ".join(["It has no row with ratings.", *left_out]))
        table.require("rater")
        is_survey = self._options.in_order or any(":" in role for role, _ in self._options.columns)
        if not (is_survey or table.schema.missing(chosen, _LONG)):
            unused = self._read_long(chosen)
        elif self._study:
            kept = table.columns.keys() & {"rater", "excluded"}
            table.columns = {one: table.columns[one] for one in kept}
            unused = self._read_survey(chosen, columns, questions, self._study)
        else:
            raise table.schema.refusal(chosen, table.headings)
        self._check.check()
        found.columns = table.columns | found.columns
        found.notes += responses.notes() if responses else []
        if unused:
            found.notes.append(f"These columns are not used: {all_quoted(unused)}.")
        self._note_a_narrow_range()
        return found

    def _read_long(self, chosen: Chosen) -> list[str]:
        """Return the headings that are not used."""
        table, found = self._table, self._found
        rater = chosen["rater"]
        if rater.word in ("id", *_FORM_TIMES) and not table.schema.by_hand([rater.heading]):
            raise table.schema.refusal(chosen.keys() - {"rater"}, table.headings)  # names a row
        self._ignoring_time = self._options.advice(IGNORE, table.columns.get("time", "time"))
        fields = numbered(chosen, "rating")
        has_several = not chosen.keys().isdisjoint(("filler1", "sentence1"))
        if not (fields and has_several) or {"filler", "rating"} <= chosen.keys():
            fields = ["rating"] if "rating" in chosen else fields
        for one in fields:
            _check_stated_labels(chosen[one].written, self._options.scale)
        scores, mentions = ScoreColumns(table.extra), dict[Mention, Mention]()
        read_back = [one for one in READ_BACK if one in table.written]
        for row in table.rows:
            self._check_stated_scale(row)
            for rating in fields:
                place = rating.removeprefix("rating")
                if place and not (row.shown(f"filler{place}") or row.shown(rating)):
                    continue
                if (value := self._rating(row, rating)) is None or self._is_of_no_item(row):
                    continue
                about = mention(row, place)
                if about not in mentions:
                    found.scores[row.number] = scores.read(row)
                about = mentions.setdefault(about, about)
                found.rows.append(self._row(row, about, value, read_back))
        known = (*scores.headings, *read_back)
        return [
            one
            for one in table.unused
            if one not in known and not (found.is_export and describes_a_rating(one))
        ]

    def _is_of_no_item(self, row: FileRow) -> bool:
        """Ibex logs the scales of other trials too, and a file of pairs may have lone sentences."""
        item, sentence = row.shown("item"), row.shown("sentence")
        is_other = surveys.is_ibex(self._table) and not (item or sentence)
        if self._options.pairs and self._study:
            is_other = not self._study.fitting(Mention(sentence=sentence))
        if is_other:
            row.remark("rating", "Left out, since it is a rating of none of the items.")
        return is_other

    def _row(self, row: FileRow, about: Mention, value: int, read_back: Sequence[str]) -> RatingRow:
        seconds = number(row.shown("seconds"))
        return RatingRow(
            rater=_rater(row),
            about=about,
            rating=value,
            row=row.number,
            time=row.time("time", self._ignoring_time),
            blind=row.flag("blind"),
            excluded=row.flag("excluded"),
            reason=row.text("reason"),
            seconds=seconds if seconds is not None and seconds >= 0 else None,
            exported={one: row.text(extra_field(one)) for one in read_back},
        )

    def _read_survey(
        self,
        chosen: Chosen,
        columns: Sequence[Column],
        questions: dict[str, str],
        study: StudyItems,
    ) -> list[str]:
        """Return the headings that are not used."""
        table, found, scale = self._table, self._found, self._options.scale
        finder = surveys.FillerColumns(
            table, questions, study, lambda one: holds_ratings(one, scale)
        )
        if not (mentions := finder.find(columns)):
            raise table.schema.refusal(chosen, table.headings)
        fillers = {heading: study.fitting(about)[0] for heading, about in mentions.items()}
        for heading in mentions:
            _check_stated_labels(questions.get(heading) or heading, scale)
        times: Counter[str] = Counter()
        for row in table.rows:
            values = {one: self._rating(row, extra_field(one)) for one in mentions}
            given = {heading: value for heading, value in values.items() if value is not None}
            rater, excluded = _rater(row) if given else "", row.flag("excluded")
            times[rater] += chosen["rater"].word in _FORM_TIMES
            if times[rater] > 1:  # two people can send a form in the same second
                rater += f" ({times[rater]})"
            firsts: dict[tuple[str, str], str] = {}
            for heading, value in given.items():
                if given[first := firsts.setdefault(fillers[heading], heading)] != value:
                    raise self._asked_twice(first, heading, fillers[heading], row)
                if first == heading:
                    about = rater, mentions[heading], value, row.number
                    found.rows.append(RatingRow(*about, excluded=excluded, column=heading))
        found.columns = {":".join(filler): heading for heading, filler in fillers.items()}
        found.notes.append(
            f"Each row is read as one rater, named in {quoted(table.columns['rater'])}. "
            f"Columns that are read as fillers: {len(fillers):,}."
        )
        return [one for one in table.unused if one not in fillers]

    def _asked_twice(
        self, first: str, second: str, filler: tuple[str, str], row: FileRow
    ) -> Question:
        return Question(
            f"{quoted(first)} and {quoted(second)} both ask about {quoted(filler[1])} in "
            f"{quoted(filler[0])}, and {row.label} has another rating in each.",
            [
                Answer("Use the first", ((IGNORE, second),)),
                Answer("Use the second", ((IGNORE, first),)),
            ],
            self._options,
        )

    def _rating(self, row: FileRow, field: str) -> int | None:
        text, scale = row.text(field), self._options.scale
        if is_missing(text):
            self._found.missing += 1
            return None
        if text not in self._values:
            value = _value(text, scale)
            self._values[text] = value, ""
            if value is not None and value in scale.points:
                self._values[text] = value, _contradiction(text, int(value), scale)
        value, wrong = self._values[text]
        if value is None or value != int(value):
            remedy = f"Give a whole number from {scale.low} to {scale.high}."
            row.fault(field, f"{quoted(text)} is not a rating. {remedy}")
            return scale.low  # so that the row's other faults are found too
        if field == "rating" and (label := row.shown("label")) and not wrong:
            text = f"{value:g} {label}"
            wrong = _contradiction(text, int(value), scale)
        if wrong:
            row.fault(field, f"This is {quoted(text)}, but {wrong}. {_CONVERT}")
        self._check.see(value, row, field)
        return int(value)

    def _check_stated_scale(self, row: FileRow) -> None:
        stated, scale = re.fullmatch(r"(\d) to (\d+)", row.shown("scale")), self._options.scale
        if stated and tuple(map(int, stated.groups())) != (scale.low, scale.high):
            raise InputError(
                f"Its ratings are on the scale {stated[1]}–{stated[2]}, but the study’s is "
                f"{scale}. Import it into a study with `--scale {stated[1]}-{stated[2]}`."
            )

    def _note_a_narrow_range(self) -> None:
        seen, scale = self._check, self._options.scale
        is_narrower = seen.high - seen.low <= scale.high - scale.low - 2
        is_telling = len(self._found.rows) >= _ENOUGH_TO_SEE_THE_SCALE
        if is_narrower and is_telling and "scale" not in self._table.columns:
            self._found.notes.append(
                f"The ratings run only from {seen.low:g} to {seen.high:g}. They are taken as they "
                f"are, on the study’s scale of {scale}."
            )


def _rater(row: FileRow) -> str:
    is_time = isinstance(row.cell("rater"), datetime)
    if not (name := row.shown("rater") if is_time else row.name("rater")):
        row.fault("rater", EMPTY)
    return name


def mention(row: FileRow, place: str = "") -> Mention:
    """What a row says of its filler. With a sentence, it need not give the item or the filler.

    `place` is the number of the columns to read, in a row with several ratings.
    """
    of_item, of_sentence = (
        one + place if one + place in row.headings else one for one in ("item", "sentence")
    )
    sentence, item, filler = row.text(of_sentence), row.name(of_item), row.name(f"filler{place}")
    for role, text in ((of_item, item), (f"filler{place}", filler)):
        if not (text or sentence):
            row.fault(role if role in row.headings else of_sentence, EMPTY)
    if filler and blanks.is_cut_off(sentence) and not blanks.has_blank(sentence):
        sentence = blanks.continued(sentence)
    context = (
        (one, row.text(one)) for one in CONTEXT if row.cell(one) and not is_bare_na(row, one)
    )
    return Mention(item, sentence, filler, context=tuple(context))
