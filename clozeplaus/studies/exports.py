"""A study as a file. Check items are in none of them."""

import io
import zipfile
from dataclasses import replace
from typing import Any

import pandas as pd

from clozeplaus.errors import InputError
from clozeplaus.formats.claire import write_labelled
from clozeplaus.formats.tables import write_table
from clozeplaus.items import LabelledItem, Verdict
from clozeplaus.studies import data
from clozeplaus.studies.data import StudyData

CLAIRE_SUFFIX = ".zip"
FORMATS = {
    ".csv": "CSV",
    ".xlsx": "Excel",
    ".jsonl": "JSON Lines",
    CLAIRE_SUFFIX: "CLAIRE’s three files",
}

_RATING = ("rater", "item", "filler", "rating", "time", "seconds", "blind", "excluded", "reason")
_TEXTS = ("title", "section", "previous", "sentence", "following")


def export(study: str, suffix: str) -> bytes:
    """In one of the `FORMATS`."""
    suffix = suffix.lower()
    if suffix not in FORMATS:
        raise InputError(
            f"Cannot export a “{suffix}” file. End its name in .csv, .xlsx or .jsonl, or in .zip "
            "for CLAIRE’s three files."
        )
    if suffix == CLAIRE_SUFFIX:
        return _claire(data.load(study, with_scores=False))
    return table(_long(data.load(study)), suffix)


def table(frame: pd.DataFrame, suffix: str) -> bytes:
    rows: list[Any] = frame.astype(object).where(frame.notna(), None).to_dict("records")
    return write_table(rows, suffix, list(frame.columns))


def _long(study: StudyData) -> pd.DataFrame:
    """A row for each rating, with its item's text and each model's score and version."""
    rows = study.ratings.merge(study.fillers, on=["filler_id", "item_id"])
    rows["time"] = rows["time"].dt.strftime("%Y-%m-%dT%H:%M:%SZ")
    rows["seconds"] = rows["seconds"].round(3)
    for name in _TEXTS:
        rows[name] = [getattr(study.items[item_id], name) for item_id in rows["item_id"]]
    columns = [*_RATING, *_TEXTS, "kind", "gold"]
    for model, scores in study.scores.round({"score": 6}).groupby("model"):
        for part in ("score", "version"):
            rows[f"{model}_{part}"] = rows["filler_id"].map(scores.set_index("filler_id")[part])
            columns.append(f"{model}_{part}")
    return rows[columns]


def _claire(study: StudyData) -> bytes:
    """The fillers that have a rating that counts, with the mean and its verdict."""
    counted = study.ratings[~study.ratings["excluded"]].merge(
        study.fillers[["filler_id", "filler"]]
    )
    means = counted.groupby(["item_id", "filler"])["rating"].mean().to_dict()
    labelled = []
    for item_id, item in study.items.items():
        if rated := {one: means[item_id, one] for one in item.fillers if (item_id, one) in means}:
            with_means = replace(item, fillers=tuple(rated), gold=tuple(rated.values()))
            labelled.append(LabelledItem(with_means, tuple(map(Verdict.of, with_means.gold))))
    if not labelled:
        raise InputError("CLAIRE’s layout holds mean ratings, and there are none yet. Rate first.")
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for part, content in write_labelled(labelled).items():
            archive.writestr(f"study_{part}.tsv", content)
    return packed.getvalue()
