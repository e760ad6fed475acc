"""Ratings collected elsewhere or exported earlier, and items from CLAIRE."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from unicodedata import normalize

from clozeplaus.datasets import claire
from clozeplaus.errors import InputError
from clozeplaus.formats.headers import Schema
from clozeplaus.formats.numbers import number
from clozeplaus.formats.ratings import RatingRow, read_rating_file
from clozeplaus.formats.rows import Faults, Row, quoted
from clozeplaus.formats.tables import named, open_table
from clozeplaus.items import Item
from clozeplaus.models import fitted
from clozeplaus.results import ENSEMBLE
from clozeplaus.store import items, ratings
from clozeplaus.store.keys import name_key
from clozeplaus.store.records import ImportedRating, NewRating, NewScore, StoredItem
from clozeplaus.studies import data, manage
from clozeplaus.studies.validation import checked_name


def claire_sample(split: str, count: int, seed: int = 0) -> list[Item]:
    """With gold scores. For one seed, a larger sample holds every smaller one."""
    every = [labelled.item for labelled in claire.load(split)]
    random.Random(seed).shuffle(every)
    return every[:count]


def add_ratings(
    study: str, source: Path | bytes, name: str = "", *, blind: bool = True
) -> manage.Added:
    """Add a file's ratings of the study's items, all or none. `name` is an upload's.

    `blind` holds for rows that do not say. A rating that differs from a stored one replaces it.
    """
    found = manage.find(study)
    rows = read_rating_file(source, name).rows
    with named(name or (source.name if isinstance(source, Path) else "the file")):
        matched = _match(rows, items.of_study(found.id), blind)
    scores: dict[tuple[int, str], NewScore] = {}
    for row, models in _export_columns(source, name):
        if one := matched.get(row.number):
            if (seconds := row.text("seconds")).replace(".", "", 1).isdecimal():
                rating = replace(one.rating, seconds=float(seconds[:12]))
                matched[row.number] = replace(one, rating=rating)
            for model in models:
                score, version = number(row.text(f"{model} score")), row.name(f"{model} version")
                if score and version:
                    filler_id = one.rating.filler_id
                    scores[filler_id, model] = NewScore(filler_id, model, version, None, score)
    changed = ratings.add_imported(found.id, list(matched.values()), list(scores.values()))
    return manage.Added("Ratings", changed, len(matched) - changed)


def _export_columns(source: Path | bytes, name: str) -> Iterator[tuple[Row, list[str]]]:
    """The rows again, if they have an export's times on screen or scores, and by which models."""
    models = [ENSEMBLE, *fitted.names()]
    columns = [f"{model} {part}" for model in models for part in ("score", "version")]
    spellings = {
        one: ["".join(filter(str.isalnum, one))] for one in [*columns, "seconds", "rating"]
    }
    with open_table(source, name, Schema(spellings, [("rating",)], "")) as table:
        present = [model for model in models if f"{model} score" in table.fields]
        if present or "seconds" in table.fields:
            yield from ((row, present) for row in table.rows)


def _match(
    rows: Sequence[RatingRow], stored: Sequence[StoredItem], blind: bool
) -> dict[int, ImportedRating]:
    """By row number."""
    labels = data.unique_ids(stored)
    by_id: dict[str, list[StoredItem]] = defaultdict(list)
    for one in stored:
        for label in {one.item.id, labels[one.id]} if not one.is_check else ():
            by_id[label].append(one)
    faults, matched = Faults(), {}
    firsts: dict[tuple[str, int], RatingRow] = {}
    for row in rows:
        try:
            rater = checked_name(row.rater, "rater")
            item_id, filler_id = _locate(row, by_id.get(row.item, []), labels)
        except _Unmatched as fault:
            faults.add(row.row, *fault.args)
            continue
        except InputError as error:
            faults.add(row.row, "rater", str(error))
            continue
        first = firsts.setdefault((name_key(rater), filler_id), row)
        if first is row:
            matched[row.row] = _imported(row, rater, item_id, filler_id, blind)
        elif first.rating != row.rating:
            cause = f"This rater gave this filler a {first.rating} in row {first.row}. Keep one."
            faults.add(row.row, "rating", cause)
    faults.check()
    return matched


class _Unmatched(Exception):
    """Holds the column and the cause."""


def _locate(row: RatingRow, with_id: list[StoredItem], labels: dict[int, str]) -> tuple[int, int]:
    if not with_id:
        cause = f"The study has no item {quoted(row.item)}. Mend the id, or add the items first."
        raise _Unmatched("item", cause)
    found = [
        (one, filler_id)
        for one in with_id
        for text, filler_id in zip(one.item.fillers, one.filler_ids, strict=True)
        if normalize("NFC", text) == row.filler
    ]
    if not found:
        known = ", ".join(map(quoted, with_id[0].item.fillers))
        cause = f"Item {quoted(row.item)} has no filler {quoted(row.filler)}. It has {known}."
        raise _Unmatched("filler", cause)
    if len(found) > 1:
        found = [pair for pair in found if pair[0].item.sentence == row.sentence] or found
    if len(found) > 1:
        choices = " or ".join(
            f"{quoted(labels[one.id])} for {quoted(one.item.sentence)}" for one, _ in found[:5]
        )
        raise _Unmatched("item", f"Several items have this id and filler. Write {choices}.")
    return found[0][0].id, found[0][1]


def _imported(
    row: RatingRow, rater: str, item_id: int, filler_id: int, blind: bool
) -> ImportedRating:
    unfinished = bool(row.excluded) and row.reason == data.UNFINISHED
    excluded = row.excluded and not unfinished
    rating = NewRating(
        filler_id,
        row.rating,
        blind if row.blind is None else row.blind,
        row.time.replace(tzinfo=None) if row.time else None,
    )
    reason = (row.reason or "excluded in the imported file") if excluded else None
    return ImportedRating(rater, item_id, rating, reason, unfinished)
