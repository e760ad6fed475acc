"""Storing a file's ratings, all or none, without changing who is excluded now."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime

from sqlalchemy import Connection, select

from clozeplaus.store import counted, raters, ratings, scores, study_models
from clozeplaus.store.db.database import reading, study_transaction
from clozeplaus.store.rater_records import ImportedRating, Written
from clozeplaus.store.records import Rater, Study
from clozeplaus.store.schema import rater_tables, score_tables
from clozeplaus.store.scores import NewScore


@dataclass(frozen=True)
class RaterRatings:
    """One rater's part of a file. `exclusion` is set if the file has the rater as excluded."""

    name: str
    ratings: list[ImportedRating]
    exclusion: str | None


@dataclass(frozen=True)
class Replacement:
    """`is_older` says that the file's rating was given before the stored one."""

    rater: str
    filler_id: int
    stored: int
    new: int
    is_older: bool


@dataclass
class Outcome:
    """Raters go by name: those who are new, new and excluded, or excluded in only one place."""

    written: Written = field(default_factory=Written)
    replacements: list[Replacement] = field(default_factory=list)
    new_raters: list[str] = field(default_factory=list)
    newly_excluded: list[str] = field(default_factory=list)
    excluded_in_file: list[str] = field(default_factory=list)
    excluded_in_study: list[str] = field(default_factory=list)


def add(
    study: Study,
    by_rater: Sequence[RaterRatings],
    new_scores: Sequence[NewScore],
    foreign_models: Collection[str],
    *,
    dry_run: bool,
) -> Outcome:
    """Scores never replace stored ones. `foreign_models`, unknown here, count as uploaded."""
    if dry_run:
        with reading() as connection:
            return _add_ratings(connection, study, by_rater, dry_run=True)
    with study_transaction(study.id) as (connection, study):
        outcome = _add_ratings(connection, study, by_rater, dry_run=False)
        scores.write(connection, new_scores, replace=False)
        listed = select(score_tables.study_models.c.model).filter_by(study_id=study.id)
        unlisted = sorted(set(foreign_models) - set(connection.scalars(listed)))
        study_models.set_role(connection, study.id, unlisted, study_models.Role.UPLOADED)
    return outcome


def _add_ratings(
    connection: Connection, study: Study, by_rater: Sequence[RaterRatings], *, dry_run: bool
) -> Outcome:
    outcome, imported = Outcome(), []
    for own in by_rater:
        known = raters.find(connection, study.id, own.name)
        imported += _compared(connection, own, known, outcome)
        if known is None:
            outcome.new_raters.append(own.name)
            outcome.newly_excluded += [own.name] if own.exclusion else []
            if not dry_run:
                rater = raters.enrol(connection, study.id, own.name)
                raters.mark_exclusion(connection, rater.id, own.exclusion)
        elif own.exclusion and not known.excluded:
            outcome.excluded_in_file.append(known.name)
        elif known.excluded and not own.exclusion:
            outcome.excluded_in_study.append(known.name)
    outcome.written = ratings.import_ratings(connection, study, imported, dry_run=dry_run)
    return outcome


def _compared(
    connection: Connection, own: RaterRatings, known: Rater | None, outcome: Outcome
) -> list[ImportedRating]:
    """A reason that was the rater's or the item's is out of date for a rating that is stored."""
    stored = _given_by(connection, known.id) if known else {}
    compared = []
    for one in own.ratings:
        rating, old = one.rating, stored.get(one.rating.filler_id)
        if known and old and old[0] != rating.value:
            is_older = rating.rated_at is not None and rating.rated_at < old[1]
            change = Replacement(known.name, rating.filler_id, old[0], rating.value, is_older)
            outcome.replacements.append(change)
        is_the_raters = own.exclusion is not None and rating.left_out == own.exclusion
        is_the_items = rating.left_out in (counted.RETIRED, counted.CORRECTED)
        if (is_the_raters and (old or not known or known.excluded)) or (is_the_items and old):
            one = replace(one, rating=replace(rating, left_out=None))
        compared.append(one)
    return compared


def _given_by(connection: Connection, rater_id: int) -> dict[int, tuple[int, datetime]]:
    given = rater_tables.ratings
    query = select(*given.c["filler_id", "value", "rated_at"]).filter_by(rater_id=rater_id)
    return {row.filler_id: (row.value, row.rated_at) for row in connection.execute(query)}
