"""A study as a file. Check items are only in its archive.

A table is written from one snapshot, a batch of items at a time, by `formats.export_columns`.
"""

import io
import zipfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from operator import attrgetter, itemgetter
from typing import TYPE_CHECKING, Any, BinaryIO

from clozeplaus.errors import InputError
from clozeplaus.formats import export_columns
from clozeplaus.formats.claire import write_labelled
from clozeplaus.formats.export_columns import RATER, SIMULATED, Column, Of, of_rater, time_cell
from clozeplaus.formats.writing import write_rows, write_table
from clozeplaus.items import MAX_TEXT_LENGTH, Item, LabelledItem
from clozeplaus.progress import Progress, silent
from clozeplaus.store import archives, items, snapshots
from clozeplaus.store.records import Study
from clozeplaus.store.snapshots import AnyRow, Snapshot

if TYPE_CHECKING:
    import pandas as pd

CLAIRE_SUFFIX = ".zip"
ARCHIVE_SUFFIX = ".study"
TABLE_FORMATS = {".csv": "CSV", ".xlsx": "Excel", ".jsonl": "JSON Lines"}
_PROGRESS_EVERY = 5_000

# For each row: its rater's id, its filler if it has one, and its own record.
_Records = Iterable[tuple[int, "Filler | None", Any]]


class Rows(StrEnum):
    """What each row of an exported table is."""

    RATINGS = "ratings"
    RATERS = "raters"
    WORDS = "words"


@dataclass(frozen=True)
class Filler:
    """What a column of the fillers is given. `label` is the item's id in the study."""

    label: str
    item: Item
    text: str
    gold: float | None
    columns: Mapping[str, str]
    scores: Mapping[str, AnyRow]
    adjudication: AnyRow | None


def write(
    study: Study,
    file: BinaryIO,
    suffix: str,
    rows: Rows = Rows.RATINGS,
    *,
    pseudonyms: bool = False,
    progress: Progress = silent,
) -> None:
    """`suffix` chooses a table's format, CLAIRE's three files, or the archive.

    With `pseudonyms`, a table has no names, Prolific ids or notes that the lead wrote.
    """
    suffix = suffix.lower()
    _check(suffix, rows, pseudonyms)
    if suffix == ARCHIVE_SUFFIX:
        archives.write(study.id, file, progress)
        return
    if suffix == CLAIRE_SUFFIX:
        file.write(_claire(study))
        return
    with snapshots.opened(study.id) as snapshot:
        tables = {Rows.RATINGS: _ratings, Rows.RATERS: _raters, Rows.WORDS: _words}
        columns, records = tables[rows](snapshot, progress)
        columns = [one for one in columns if one.used(snapshot)]
        if pseudonyms:
            columns = [one for one in columns if one.public or not one.private]
            columns = [replace(one, cell=one.public or one.cell) for one in columns]
        write_rows(file, suffix, [one.name for one in columns], _cells(snapshot, columns, records))


def export(
    study: Study, suffix: str, rows: Rows = Rows.RATINGS, *, pseudonyms: bool = False
) -> bytes:
    """`write`, for a study that is small enough to hold in memory."""
    buffer = io.BytesIO()
    write(study, buffer, suffix, rows, pseudonyms=pseudonyms)
    return buffer.getvalue()


def count_ratings(study: Study) -> int:
    """How many rows the table of ratings has."""
    with snapshots.opened(study.id) as snapshot:
        return snapshot.count_ratings()


def table(frame: "pd.DataFrame", suffix: str) -> bytes:
    rows: list[Any] = frame.astype(object).where(frame.notna(), None).to_dict("records")
    return write_table(rows, suffix, list(frame.columns))


def _check(suffix: str, rows: Rows, pseudonyms: bool) -> None:
    if suffix not in (*TABLE_FORMATS, ".tsv", CLAIRE_SUFFIX, ARCHIVE_SUFFIX):
        raise InputError(
            f"Cannot export a “{suffix}” file. End its name in .csv, .xlsx or .jsonl, in .zip for "
            "CLAIRE’s three files, or in .study for the whole study."
        )
    if suffix in (CLAIRE_SUFFIX, ARCHIVE_SUFFIX) and rows is not Rows.RATINGS:
        raise InputError(f"The {rows} are a table. End the file’s name in .csv, .xlsx or .jsonl.")
    if suffix == ARCHIVE_SUFFIX and pseudonyms:
        raise InputError(
            "A .study file restores the study exactly, so it holds the raters’ names. For "
            "pseudonyms, export a .csv, .xlsx or .jsonl file."
        )


def _cells(
    snapshot: Snapshot, columns: Sequence[Column], records: _Records
) -> Iterator[Sequence[object]]:
    """What is the same for all rows of a study, a rater or a filler is worked out once."""
    cells = {of: [one.cell for one in columns if one.of is of] for of in Of}
    grouped = [one for of in Of for one in columns if one.of is of]
    in_order = itemgetter(*map(grouped.index, columns))
    of_study = [cell(snapshot.study) for cell in cells[Of.STUDY]]
    of_raters = {one.id: [cell(one) for cell in cells[Of.RATER]] for one in snapshot.raters()}
    last, shared = None, of_study
    for rater_id, filler, record in records:
        if filler is not last:
            last, shared = filler, of_study + [cell(filler) for cell in cells[Of.FILLER]]
        yield in_order(shared + of_raters[rater_id] + [cell(record) for cell in cells[Of.RATING]])


def _ratings(snapshot: Snapshot, progress: Progress) -> tuple[list[Column], _Records]:
    """A row for each rating, with its item, its models' scores and its rater's answers."""
    columns = list(export_columns.COLUMNS)
    names = [one.name for one in columns]
    models = [one for model in snapshot.models() for one in export_columns.of_model(*model)]
    taken = [*columns, *models]
    answers = _answers(snapshot, taken)
    extra = _apart(snapshot.extra_headings(), [*taken, *answers], "item")
    words, scale = names.index("own_word"), names.index("gold") + 1
    columns[words:words] = [Column(name, Of.FILLER, _extra(one)) for one, name in extra.items()]
    columns[scale:scale] = models
    return columns + answers, _each_rating(snapshot, progress)


def _each_rating(snapshot: Snapshot, progress: Progress) -> _Records:
    labels, total, done = items.numbered(snapshot.item_ids()), snapshot.count_ratings(), 0
    for batch in snapshot.batches():
        fillers = {
            filler_id: Filler(
                *(labels[one.id], one.item, one.item.fillers[at], one.gold[at]),
                one.item.columns_of(at),
                batch.scores.get(filler_id, {}),
                batch.adjudications.get(filler_id),
            )
            for one in batch.items
            for at, filler_id in enumerate(one.filler_ids)
        }
        for rating in batch.ratings:
            if done % _PROGRESS_EVERY == 0 and total > _PROGRESS_EVERY:
                progress("Writing ratings", done, total)
            yield rating.rater_id, fillers[rating.filler_id], rating
            done += 1
    if total > _PROGRESS_EVERY:
        progress("Writing ratings", total, total)


def _raters(snapshot: Snapshot, _: Progress) -> tuple[list[Column], _Records]:
    """A row for each rater, also one who declined or has rated nothing."""
    columns = [
        RATER,
        Column("pseudonym", Of.RATER, attrgetter("pseudonym"), private=True),
        Column("joined", Of.RATER, lambda rater: time_cell(rater.created_at)),
        Column("completed", Of.RATER, lambda rater: time_cell(rater.completed_at)),
        Column("excluded", Of.RATER, lambda rater: rater.exclusion_reason is not None),
        Column(
            "reason",
            Of.RATER,
            lambda rater: rater.exclusion_reason or "",
            private=True,
            public=lambda rater: rater.exclusion_category or "",
        ),
        of_rater("consent", "consented"),
        of_rater("consent_time", "consent_at"),
        of_rater("consent_text", "consent_text"),
        of_rater("prolific_study", "prolific_study", private=True),
        of_rater("prolific_session", "prolific_session", private=True),
        SIMULATED,
    ]
    records = ((one.id, None, one) for one in snapshot.raters())
    return columns + _answers(snapshot, columns), records


def _words(snapshot: Snapshot, _: Progress) -> tuple[list[Column], _Records]:
    """A row for each word that a rater typed, with the word that it counts as."""
    labels = items.numbered(snapshot.item_ids())
    columns = [
        RATER,
        Column("item", Of.RATING, lambda typed: labels[typed.item_id]),
        Column("sentence", Of.RATING, attrgetter("sentence")),
        Column("own_word", Of.RATING, attrgetter("text")),
        Column("counted_as", Of.RATING, attrgetter("word")),
        Column("time", Of.RATING, lambda typed: time_cell(typed.typed_at)),
        Column("excluded", Of.RATER, lambda rater: not rater.counts),
        SIMULATED,
    ]
    typed: Iterable[Any] = snapshot.word_frame().itertuples()
    return columns, ((one.rater_id, None, one) for one in typed)


def _extra(heading: str) -> Callable[[Filler], object]:
    """A cell is cut to what a spreadsheet holds and an import reads."""

    def cell(filler: Filler) -> str | None:
        text = filler.columns.get(heading)
        return f"{text[: MAX_TEXT_LENGTH - 1]}…" if text and len(text) > MAX_TEXT_LENGTH else text

    return cell


def _answers(snapshot: Snapshot, taken: Sequence[Column]) -> list[Column]:
    """A column for each of the lead's questions, those that are no longer asked included."""
    answers = snapshot.answers()

    def cell(given: Mapping[int, str]) -> Callable[[AnyRow], object]:
        return lambda rater: given.get(rater.id)

    names = _apart(answers, taken, "rater")
    return [Column(names[one], Of.RATER, cell(given)) for one, given in answers.items()]


def _apart(headings: Iterable[str], taken: Sequence[Column], prefix: str) -> dict[str, str]:
    """The name of each of a user's headings. One that an export has gets a prefix: `item.time`."""

    def key(heading: str) -> str:
        return "".join(filter(str.isalnum, heading.lower())) or heading

    used, names = {key(one.name) for one in taken}, {}
    for heading in headings:
        name = heading
        while key(name) in used:
            name = f"{prefix}.{name}"
        used.add(key(name))
        names[heading] = name
    return names


def _claire(study: Study) -> bytes:
    """The fillers that have a rating that counts, with the mean on CLAIRE's scale of 1 to 5."""
    with snapshots.opened(study.id) as snapshot:
        means, every, scale = snapshot.means(), snapshot.items(), snapshot.study.scale
        labels = items.numbered(snapshot.item_ids())
    stem, labelled = "simulated" if study.simulated else "study", []
    for stored in every:
        fillers = zip(stored.item.fillers, stored.filler_ids, strict=True)
        if rated := {text: means[one] for text, one in fillers if one in means}:
            gold = tuple(scale.to_five(mean) for mean in rated.values())
            item = replace(stored.item, id=labels[stored.id], fillers=tuple(rated), gold=gold)
            labelled.append(LabelledItem(item, tuple(map(scale.verdict, rated.values()))))
    if not labelled:
        raise InputError("CLAIRE’s layout holds mean ratings, and there are none yet. Rate first.")
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for part, content in write_labelled(labelled).items():
            archive.writestr(f"{stem}_{part}.tsv", content)
    return packed.getvalue()
