"""Ratings collected elsewhere or exported earlier. A dry run counts what the import would do."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import islice
from pathlib import Path

from clozeplaus.errors import InputError
from clozeplaus.formats.limits import MAX_COLUMNS
from clozeplaus.formats.options import DEFAULT_OPTIONS, ReadOptions
from clozeplaus.formats.ratings import RatingFile, RatingRow, read_rating_file
from clozeplaus.formats.rows import Faults, listed
from clozeplaus.formats.tables import name_of, named
from clozeplaus.results import ENSEMBLE
from clozeplaus.store import counted, items, rating_imports
from clozeplaus.store.keys import name_key
from clozeplaus.store.rater_records import ImportedRating, NewRating
from clozeplaus.store.rating_imports import Outcome, RaterRatings
from clozeplaus.store.records import Study
from clozeplaus.store.scores import NewScore
from clozeplaus.studies import data, manage, model_choice, raters
from clozeplaus.studies.filler_index import FillerIndex, Located, Unmatched
from clozeplaus.studies.pseudonyms import pseudonym
from clozeplaus.studies.validation import checked_name

_NO_REASON = "excluded in the imported file"
_OF_THE_ITEM = (counted.UNFINISHED, counted.RETIRED, counted.CORRECTED)

_Match = tuple[RatingRow, Located]


@dataclass(frozen=True)
class Replaced:
    rater: str
    item: str
    filler: str
    stored: int
    new: int


@dataclass(frozen=True)
class RatingsReport:
    """Each rating is added, replaced or unchanged; `left_out` counts those that stop counting.

    `empty` counts the cells with no rating, and `columns` has the heading of each role.
    """

    added: int
    replaced: list[Replaced]
    unchanged: int
    left_out: int
    empty: int
    new_raters: int
    notes: list[str]
    columns: dict[str, str]

    def __str__(self) -> str:
        others = {
            "Replaced": len(self.replaced),
            "Already in the study": self.unchanged,
            "Left out of results": self.left_out,
            "Empty or NA, passed over": self.empty,
            "New raters": self.new_raters,
        }
        parts = [f"{what}: {count:,}." for what, count in others.items() if count]
        return " ".join([f"Ratings added: {self.added:,}.", *parts])


def add_ratings(
    study: str,
    source: Path | bytes,
    name: str = "",
    options: ReadOptions = DEFAULT_OPTIONS,
    *,
    blind: bool = True,
    dry_run: bool = False,
) -> RatingsReport:
    """Add a file's ratings of the study's items, all or none. `name` is an upload's.

    `blind` holds for rows that do not say. A rating that differs from a stored one replaces it.
    """
    found = manage.find(study)
    index = FillerIndex(items.of_study(found.id))
    file = read_rating_file(source, name, replace(options, scale=found.scale), index.identify)
    with named(name_of(source, name)):
        matched = _matched(file, index, items.set_aside_times(found.id))
    by_rater = [_of_rater(rater, own, file.is_export, blind) for rater, own in matched.items()]
    matches = [one for own in matched.values() for one in own]
    scores = [
        NewScore(place.filler_id, **vars(score))
        for row, place in matches
        for score in file.scores.get(row.row, ())
        if not place.reworded
    ]
    models = {score.model for score in scores} - {ENSEMBLE}
    foreign = [model for model in models if not model_choice.is_model(model)]
    outcome = rating_imports.add(found, by_rater, scores, foreign, dry_run=dry_run)
    places = {place.filler_id: place for _, place in matches}
    replaced = [
        Replaced(one.rater, index.labels[at.stored.id], at.filler, one.stored, one.new)
        for one in outcome.replacements
        for at in [places[one.filler_id]]
    ]
    written = outcome.written
    return RatingsReport(
        added=written.added,
        replaced=replaced,
        unchanged=written.unchanged,
        left_out=written.left_out,
        empty=file.missing,
        new_raters=len(outcome.new_raters),
        notes=[*file.notes, *_notes(outcome, matches, len(file.rows)), *_doubles(found, outcome)],
        columns=file.columns,
    )


def filler_roles(study: Study) -> list[str]:
    """What a survey's column can be assigned to. A survey has room for only so many fillers."""
    stored = items.of_study(study.id)
    labels = data.unique_ids(stored)
    in_use = (one for one in stored if not one.retired)
    roles = (f"{labels[one.id]}:{filler}" for one in in_use for filler in one.item.fillers)
    return list(islice(roles, MAX_COLUMNS))


def _matched(
    file: RatingFile, index: FillerIndex, set_aside: Mapping[int, datetime]
) -> dict[str, list[_Match]]:
    """By rater, under the first spelling of their name. A row that repeats another is dropped."""
    faults, names = Faults(file.unit), {}
    by_key: dict[str, dict[int, _Match]] = defaultdict(dict)
    for row in file.rows:
        try:
            if row.rater not in names:
                name = checked_name(row.rater, "rater")
                names[row.rater] = name_key(name), name
            place = index.locate(row.item, row.sentence, row.filler)
        except (Unmatched, InputError) as fault:
            field = fault.field if isinstance(fault, Unmatched) else "rater"
            faults.add(row.row, file.columns.get(field, ""), str(fault))
            continue
        if set_aside and row.time and file.is_export:
            place = index.as_rated(place, row.time, set_aside)
        first, _ = by_key[names[row.rater][0]].setdefault(place.filler_id, (row, place))
        if first.rating != row.rating:
            where = f"{file.unit.lower()} {first.row}"
            cause = f"This rater gave this filler {first.rating} in {where}. Keep one."
            heading = file.columns.get("rating") or file.columns.get(f"{row.item}:{row.filler}", "")
            faults.add(row.row, heading, cause)
    faults.check()
    spelled = dict(reversed(names.values()))
    return {spelled[key]: list(own.values()) for key, own in by_key.items()}


def _of_rater(name: str, own: Sequence[_Match], is_export: bool, blind: bool) -> RaterRatings:
    """An export marks an excluded rater by giving all their rows the same reason."""
    reasons = {row.reason if row.excluded else "" for row, _ in own}
    is_excluded = is_export and len(reasons) == 1 and reasons.isdisjoint(("", *_OF_THE_ITEM))
    ratings = [ImportedRating(name, at.stored.id, _rating(row, at, blind)) for row, at in own]
    return RaterRatings(name, ratings, reasons.pop() if is_excluded else None)


def _rating(row: RatingRow, place: Located, blind: bool) -> NewRating:
    reason = (row.reason or _NO_REASON) if row.excluded else None
    is_said_by_the_item = reason == counted.UNFINISHED or (
        reason in _OF_THE_ITEM and place.stored.retired
    )
    return NewRating(
        place.filler_id,
        row.rating,
        blind if row.blind is None else row.blind,
        row.time.replace(tzinfo=None) if row.time else None,
        row.seconds,
        finished=reason != counted.UNFINISHED,
        left_out=None if is_said_by_the_item else reason,
    )


def _notes(outcome: Outcome, matches: Sequence[_Match], rows: int) -> Iterator[str]:
    counts = {
        "Ratings that repeat an earlier one in the file, passed over": rows - len(matches),
        "Replacements by a rating that is older than the stored one": sum(
            one.is_older for one in outcome.replacements
        ),
        "Ratings of check items, which test their raters and are in no result": sum(
            at.stored.is_check for _, at in matches
        ),
        "Ratings of retired items or earlier wordings, which are in no result": sum(
            at.stored.retired for _, at in matches
        ),
        "Ratings of items that their raters left unfinished, which are in no result": sum(
            bool(row.excluded) and row.reason == counted.UNFINISHED for row, _ in matches
        ),
        "Ratings whose sentence has been corrected since": sum(at.reworded for _, at in matches),
    }
    yield from (f"{what}: {count:,}." for what, count in counts.items() if count)
    names = {
        "New raters who are excluded, as in the file": outcome.newly_excluded,
        "Excluded in the file, but they count in the study and go on counting": (
            outcome.excluded_in_file
        ),
        "Not excluded in the file, but they stay excluded in the study": outcome.excluded_in_study,
    }
    yield from (f"{what}: {listed(who)}." for what, who in names.items() if who)


def _doubles(study: Study, outcome: Outcome) -> Iterator[str]:
    new = set(outcome.new_raters)
    own = {pseudonym(one.id) for one in raters.list_raters(study.name) if one.name not in new}
    if both := sorted(new & own):
        yield (
            f"New raters whose names are pseudonyms of this study’s raters: {listed(both)}. If the "
            "file is this study’s own export, their ratings count twice."
        )
