"""A study as a file. Check items are only in its archive."""

import io
import zipfile
from dataclasses import replace
from enum import StrEnum
from typing import TYPE_CHECKING, Any, BinaryIO

from clozeplaus.errors import InputError
from clozeplaus.formats.claire import write_labelled
from clozeplaus.formats.writing import write_rows, write_table
from clozeplaus.items import LabelledItem
from clozeplaus.progress import Progress, silent
from clozeplaus.store import archives, exporting
from clozeplaus.store.records import Study
from clozeplaus.studies import data, manage
from clozeplaus.studies.export_tables import Exporter

if TYPE_CHECKING:
    import pandas as pd

CLAIRE_SUFFIX = ".zip"
ARCHIVE_SUFFIX = ".study"
TABLE_FORMATS = {".csv": "CSV", ".xlsx": "Excel", ".jsonl": "JSON Lines"}


class Rows(StrEnum):
    """What each row of an exported table is."""

    RATINGS = "ratings"
    RATERS = "raters"
    WORDS = "words"


def write(
    study: str,
    file: BinaryIO,
    suffix: str,
    rows: Rows = Rows.RATINGS,
    *,
    pseudonyms: bool = False,
    progress: Progress = silent,
) -> None:
    """`suffix` chooses a table's format, CLAIRE's three files, or the archive."""
    found, suffix = manage.find(study), suffix.lower()
    _check(suffix, rows, pseudonyms)
    if suffix == ARCHIVE_SUFFIX:
        archives.write(found.id, file, progress)
        return
    with exporting.opened(found.id) as reader:
        if suffix == CLAIRE_SUFFIX:
            _write_claire(found, reader, file)
            return
        exporter = Exporter(found, reader, pseudonyms=pseudonyms)
        if rows is Rows.RATINGS:
            made = exporter.ratings(progress)
        else:
            made = exporter.raters() if rows is Rows.RATERS else exporter.words()
        write_rows(file, suffix, made.columns, made.rows)


def export(
    study: str, suffix: str, rows: Rows = Rows.RATINGS, *, pseudonyms: bool = False
) -> bytes:
    """`write`, for a study that is small enough to hold in memory."""
    buffer = io.BytesIO()
    write(study, buffer, suffix, rows, pseudonyms=pseudonyms)
    return buffer.getvalue()


def count_ratings(study: Study) -> int:
    """How many rows the table of ratings has."""
    with exporting.opened(study.id) as reader:
        return reader.count_ratings()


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


def _write_claire(study: Study, reader: exporting.StudyReader, file: BinaryIO) -> None:
    """The fillers that have a rating that counts, with the mean on CLAIRE's scale of 1 to 5."""
    means, labels, labelled = reader.means(), data.numbered_ids(reader.item_ids()), []
    for stored in reader.items():
        fillers = zip(stored.item.fillers, stored.filler_ids, strict=True)
        if rated := {text: means[one] for text, one in fillers if one in means}:
            gold = tuple(study.scale.to_five(mean) for mean in rated.values())
            item = replace(stored.item, id=labels[stored.id], fillers=tuple(rated), gold=gold)
            labelled.append(LabelledItem(item, tuple(map(study.scale.verdict, rated.values()))))
    if not labelled:
        raise InputError("CLAIRE’s layout holds mean ratings, and there are none yet. Rate first.")
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for part, content in write_labelled(labelled).items():
            archive.writestr(f"study_{part}.tsv", content)
