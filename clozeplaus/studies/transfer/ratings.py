"""Ratings collected elsewhere or exported earlier. A dry run reports what the import would do."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from itertools import islice
from pathlib import Path

from clozeplaus.errors import InputError
from clozeplaus.formats.options import DEFAULT_OPTIONS, ReadOptions
from clozeplaus.formats.ratings import RatingFile, RatingRow, read_rating_file
from clozeplaus.formats.rows import MAX_COLUMNS, Faults, all_quoted
from clozeplaus.formats.tables import name_of, named
from clozeplaus.items import Item
from clozeplaus.names import checked_name, name_key
from clozeplaus.results import ENSEMBLE
from clozeplaus.store import counted, imports, raters
from clozeplaus.store.imports import Given, Known, RaterRatings
from clozeplaus.store.ratings import NewRating, Origin, file_replaces
from clozeplaus.store.records import Exclusion, Study
from clozeplaus.store.scores import NewScore
from clozeplaus.studies import model_choice
from clozeplaus.studies.matching import Matcher, Place, Unmatched

_NO_REASON = "excluded in the imported file"
# Reasons that the study works out by itself, and that no lead gave.
_AUTOMATIC = (counted.UNFINISHED, counted.RETIRED, counted.CORRECTED, counted.DECLINED)
# Pseudonyms of revision 0004, which count raters within a database and anew in a restored study.
_NUMBERED = re.compile(r"P\d{4,9}")
_SECOND = timedelta(seconds=1)  # an export cuts its times to this


@dataclass(slots=True)
class _Match:
    """`places` has one for each wording that the row fits, until the right one is put first."""

    rater: str
    row: RatingRow
    places: list[Place]

    @property
    def place(self) -> Place:
        return self.places[0]

    @property
    def time(self) -> datetime | None:
        return self.row.time and self.row.time.replace(tzinfo=None)


@dataclass(frozen=True)
class Replaced:
    rater: str
    item: str
    filler: str
    stored: int
    new: int


@dataclass
class Report:
    """Each rating is added, replaced, unchanged or `older` than the stored one, which then stays.

    `left_out` counts those that stop counting, and `empty` the cells with no rating. `columns` has
    the heading of each role.
    """

    columns: dict[str, str]
    empty: int
    notes: list[str]
    added: int = 0
    replaced: list[Replaced] = field(default_factory=list)
    unchanged: int = 0
    older: int = 0
    left_out: int = 0
    new_raters: list[str] = field(default_factory=list)

    @property
    def changes(self) -> int:
        return self.added + len(self.replaced)

    def __str__(self) -> str:
        others = {
            "Replaced": len(self.replaced),
            "Already in the study": self.unchanged,
            "Not newer than the stored rating, passed over": self.older,
            "Left out of results": self.left_out,
            "Empty or NA, passed over": self.empty,
            "New raters": len(self.new_raters),
        }
        parts = [f"{what}: {count:,}." for what, count in others.items() if count]
        return " ".join([f"Ratings added: {self.added:,}.", *parts])


def add(
    study: Study,
    source: Path | bytes,
    name: str = "",
    options: ReadOptions = DEFAULT_OPTIONS,
    *,
    blind: bool = True,
    dry_run: bool = False,
    coming: Sequence[Item] = (),
    dropped: Sequence[Item] = (),
) -> Report:
    """Add a file's ratings of the study's items, all or none. `name` is an upload's.

    `blind` holds for rows that do not say. A file that brings its own items has those that are
    still `coming`, in a dry run, and those that were `dropped`, whose ratings are passed over.
    """
    matcher = Matcher(study, [*coming, *dropped])
    if not (matcher.stored or matcher.absent):
        raise InputError(
            "The study has no items yet. Add them first, under Items or with `clozeplaus study "
            "add`. A file that holds both items and ratings goes in there in one step."
        )
    file = read_rating_file(source, name, replace(options, scale=study.scale), study=matcher)
    with named(name_of(source, name)):
        _refuse_simulated(study, file)
        matches = _matched(file, matcher)
        unwanted = {one.id for one in matcher.absent[len(coming) :]}
        matches = [one for one in matches if one.place.stored.id not in unwanted]
        known = _known(study, matches, file.is_export)
        erased = sum(known[one.rater].is_erased for one in matches)
        matches = [one for one in matches if not known[one.rater].is_erased]
        wording_notes = _choose_wordings(matches, known, matcher.labels)
        by_rater = _by_rater(matches, known, file)
    report = Report(file.columns, file.missing, list(file.notes))
    excluded = {rater: _exclusion(own, file) for rater, own in by_rater.items()}
    writes = [
        _compared(own, known[rater], excluded[rater], blind, matcher.labels, report)
        for rater, own in by_rater.items()
    ]
    distinct = [one for own in by_rater.values() for one in own]
    report.notes += _counts(distinct, repeats=len(matches) - len(distinct), erased=erased)
    report.notes += [*wording_notes, *_raters(excluded, known)]
    if not dry_run:
        scores = _scores(file, distinct)
        models = {score.model for score in scores} - {ENSEMBLE}
        foreign = [model for model in models if not model_choice.is_model(model)]
        imports.add(study, [one for one in writes if one.ratings], scores, foreign)
    return report


def filler_roles(study: Study) -> list[str]:
    """What a survey's column can be assigned to. A survey has room for only so many fillers."""
    return list(islice(map(":".join, Matcher(study).in_order()), MAX_COLUMNS))


def _refuse_simulated(study: Study, file: RatingFile) -> None:
    marked = any(row.exported.get("simulated") for row in file.rows)
    if marked and not study.simulated:
        raise InputError(
            "Its ratings are simulated, and here they would pass for people’s. To copy a "
            "simulated study, export it as a .study file and restore that."
        )


def _matched(file: RatingFile, matcher: Matcher) -> list[_Match]:
    """A rater goes by the first spelling of their name."""
    faults, found = Faults(file.unit), []
    names: dict[str, str] = {}
    spellings: dict[str, str] = {}
    for row in file.rows:
        try:
            if row.rater not in names:
                name = checked_name(row.rater, "rater")
                names[row.rater] = spellings.setdefault(name_key(name), name)
            found.append(_Match(names[row.rater], row, matcher.locate(row.about)))
        except (Unmatched, InputError) as fault:
            role = fault.field if isinstance(fault, Unmatched) else "rater"
            faults.add(row.row, file.columns.get(role, row.column), str(fault))
    if faults.count:  # so that one message has every fault
        _repeats(found, file, faults)
    faults.check()
    return found


def _known(study: Study, matches: Sequence[_Match], is_export: bool) -> dict[str, Known]:
    """By each name in the file. An export's pseudonym means its rater.

    A `_NUMBERED` one may be another's by now, so it means the rater whose ratings it repeats most.
    """
    names = dict.fromkeys(one.rater for one in matches)
    numbered = {name for name in names if is_export and _NUMBERED.fullmatch(name)}
    known = imports.known(study.id, names.keys() - numbered, or_pseudonym=is_export)
    known |= imports.known(study.id, numbered, or_pseudonym=False)
    if not (unknown := {name for name in numbered if not known[name].rater}):
        return known
    others = {one.name: one for one in raters.of_study(study.id) if one.name not in names}
    stored = imports.known(study.id, others, or_pseudonym=False)
    givers = defaultdict(set)
    for name, own in stored.items():
        for filler_id, given in own.given.items():
            for value, time in ((given.value, given.rated_at), *given.earlier):
                givers[filler_id, value, time and time.replace(microsecond=0)].add(name)
    votes = Counter(
        (one.rater, name)
        for one in matches
        if one.rater in unknown
        for name in {n for at in one.places for n in givers[at.filler_id, one.row.rating, one.time]}
        if one.time or others[name].pseudonym == one.rater
    )
    for number, name in sorted(votes, key=lambda p: (-votes[p], others[p[1]].pseudonym != p[0], p)):
        if name in stored and not known[number].rater:
            known[number] = stored.pop(name)
    return known


def _choose_wordings(
    matches: Sequence[_Match], known: Mapping[str, Known], labels: Mapping[int, str]
) -> list[str]:
    """Settle the rows that fit an item both before and after it was set to be rated again.

    Ratings that the study has are where it has them. Others go by their time, or else by the
    file's other ratings of the item. Returns a note on those of which nothing is known.
    """
    by_item: dict[int, dict[str, list[_Match]]] = defaultdict(lambda: defaultdict(list))
    for one in matches:
        if one.places[1:]:
            by_item[one.place.version.owner.id][one.rater].append(one)
    assumed = []
    for item_id, by_rater in by_item.items():
        editions, undated = set(), []
        for rater, own in by_rater.items():
            given = known[rater].given
            stored = [[at for at in one.places if _is_stored(one, at, given)] for one in own]
            if all(stored):
                for one, places in zip(own, stored, strict=True):
                    one.places = places
                editions.add(own[0].place.version.edition)
                continue
            if any(at.filler_id in given for one in own for at in one.places):
                editions.add(own[0].place.version.edition)  # they rated anew
            for one in own:
                if one.time:
                    one.places = _in_use_at(one.time, one.places)
                else:
                    undated.append(one)
        for one in undated:
            same = [at for at in one.places if {at.version.edition} == editions]
            one.places = same or one.places
            assumed += [] if same else [labels[item_id]]
    if not assumed:
        return []
    return [
        "Items that were corrected to be rated again, where the file does not say which wording "
        f"its raters saw: {all_quoted(list(dict.fromkeys(assumed)))}. The present one is assumed. "
        f"For an earlier one, give its sentence, a time, or an id such as “{assumed[0]}@1”."
    ]


def _in_use_at(time: datetime, places: list[Place]) -> list[Place]:
    ended = [at for at in places if at.version.ended_at and time + _SECOND <= at.version.ended_at]
    return ended[::-1] or places


def _is_stored(match: _Match, place: Place, given: Mapping[int, Given]) -> bool:
    old = given.get(place.filler_id)
    return old is not None and _is_among(match, [(old.value, old.rated_at), *old.earlier])


def _is_among(match: _Match, answers: Iterable[tuple[int, datetime | None]]) -> bool:
    """Whether one of these values and times is the row's own."""
    times = [time for value, time in answers if value == match.row.rating]
    return any(not (time and match.time) or abs(time - match.time) < _SECOND for time in times)


def _by_rater(
    matches: Sequence[_Match], known: Mapping[str, Known], file: RatingFile
) -> dict[str, list[_Match]]:
    """A row that repeats another is dropped. A rater's name and pseudonym are one rater."""
    first_names: dict[int, str] = {}
    for one in matches:
        if rater := known[one.rater].rater:
            one.rater = first_names.setdefault(rater.id, one.rater)
    faults = Faults(file.unit)
    found = _repeats(matches, file, faults)
    faults.check()
    return found


def _repeats(
    matches: Sequence[_Match], file: RatingFile, faults: Faults
) -> dict[str, list[_Match]]:
    """By rater, the first row for each filler. A later one with another value is a fault."""
    found: dict[str, dict[int, _Match]] = defaultdict(dict)
    for one in matches:
        first = found[one.rater].setdefault(one.place.filler_id, one).row
        if first.rating != one.row.rating:
            where = f"{file.unit.lower()} {first.row}"
            cause = f"This rater gave this filler {first.rating} in {where}. Keep one."
            faults.add(one.row.row, one.row.column or file.columns.get("rating", ""), cause)
    return {rater: list(own.values()) for rater, own in found.items()}


def _reason(row: RatingRow) -> Exclusion | None:
    category = row.exported.get("reason_category", "")
    return Exclusion.of(row.reason or _NO_REASON, category) if row.excluded else None


def _exclusion(own: Sequence[_Match], file: RatingFile) -> Exclusion | None:
    """Why an export has this rater as excluded, if it does.

    Without `rater_excluded`, the only sign is that several rows all give the same reason.
    """
    first = own[0].row
    if stated := first.exported.get("rater_excluded"):
        return _reason(first) if stated.lower() in ("true", "1") else None
    is_shared = len(own) > 1 and all(_reason(one.row) == _reason(first) for one in own)
    is_excluded = file.is_export and is_shared and first.reason not in _AUTOMATIC
    return _reason(first) if is_excluded else None


def _compared(
    own: Sequence[_Match],
    known: Known,
    exclusion: Exclusion | None,
    blind: bool,
    labels: Mapping[int, str],
    report: Report,
) -> RaterRatings:
    """The ratings of one rater that change something. Each is counted in `report`."""
    name, changes = known.rater.name if known.rater else own[0].rater, []
    report.new_raters += [] if known.rater else [name]
    for one in own:
        row, place, old = one.row, one.place, known.given.get(one.place.filler_id)
        if old and old.value != row.rating:
            if _is_among(one, old.earlier) or not file_replaces(one.time, old.rated_at):
                report.older += 1
                continue
            change = Replaced(name, labels[place.stored.id], place.filler, old.value, row.rating)
            report.replaced.append(change)
        is_same = bool(old and old.value == row.rating)
        report.added += not old
        report.unchanged += is_same
        left_out = _left_out(one, old, known, exclusion)
        report.left_out += bool(left_out)
        # Any other reason hides whether the item was finished, so it finishes no stored rating.
        finished = not row.excluded or (not old and row.reason != counted.UNFINISHED)
        if not is_same or left_out or (old and finished and not old.finished):
            rating = NewRating(
                place.filler_id,
                row.rating,
                origin=Origin.SIMULATED if row.exported.get("simulated") else Origin.IMPORT,
                blind=blind if row.blind is None else row.blind,
                rated_at=one.time,
                seconds=row.seconds,
                finished=finished,
                left_out=left_out,
            )
            changes.append(rating)
    return RaterRatings(name, changes, exclusion)


def _left_out(
    match: _Match, old: Given | None, known: Known, exclusion: Exclusion | None
) -> Exclusion | None:
    """Why the row newly leaves its rating out. The study's own rater and item need no mark."""
    reason = _reason(match.row)
    if old and (old.is_left_out or old.was_counted_again or match.row.reason in _AUTOMATIC):
        return None
    is_the_raters = reason == exclusion and (old or not known.rater or known.rater.excluded)
    is_the_items = match.row.reason in _AUTOMATIC and match.place.stored.retired
    is_unfinished = match.row.reason == counted.UNFINISHED
    return None if is_the_raters or is_the_items or is_unfinished else reason


def _scores(file: RatingFile, matches: Sequence[_Match]) -> list[NewScore]:
    """A score of the words before a correction is not one of the words after it."""
    return [
        NewScore(one.place.filler_id, **vars(score))
        for one in matches
        for score in file.scores.get(one.row.row, ())
        if not one.place.is_respelled
    ]


def _counts(matches: Sequence[_Match], *, repeats: int, erased: int) -> Iterator[str]:
    counts = Counter(
        {
            "Ratings that repeat an earlier one in the file, passed over": repeats,
            "Ratings by participants who were erased, passed over": erased,
        }
    )
    for one in matches:
        if one.place.stored.is_check:
            counts["Ratings of check items, which test their raters and are in no result"] += 1
        elif one.place.stored.retired:
            counts["Ratings of retired items or earlier wordings, which are in no result"] += 1
        elif one.row.excluded and one.row.reason == counted.UNFINISHED:
            counts["Ratings of items that were left unfinished, which are in no result"] += 1
        elif one.place.is_respelled:
            counts["Ratings of items that have been corrected since, keeping their ratings"] += 1
    return (f"{what}: {count:,}." for what, count in counts.items() if count)


def _raters(excluded: Mapping[str, Exclusion | None], known: Mapping[str, Known]) -> Iterator[str]:
    """An import never changes whether one of the study's raters is excluded."""
    remarks = {
        (None, False): "New raters",
        (None, True): "New raters who are excluded, as in the file",
        (False, True): "Excluded in the file, but they count in the study and go on counting",
        (True, False): "Not excluded in the file, but they stay excluded in the study",
    }
    names = defaultdict(list)
    for name, exclusion in excluded.items():
        rater = known[name].rater
        names[rater.excluded if rater else None, bool(exclusion)].append(name)
    return (f"{what}: {all_quoted(names[key])}." for key, what in remarks.items() if names[key])
