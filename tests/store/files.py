"""Corrections and files for the study of `making`, by the calls that pages and commands use."""

from clozeplaus.formats.options import ReadOptions, parse_columns
from clozeplaus.studies import data, manage
from clozeplaus.studies import items as study_items
from clozeplaus.studies.transfer import exports, ratings, scores
from clozeplaus.studies.transfer import items as adding
from clozeplaus.studies.transfer.items import Choices, OnCorrection
from tests.store.making import STUDY


def pilot():
    return manage.find(STUDY)


def correct(label, fillers=None, *, keep, edition=None, **texts):
    stored = study_items.stored(pilot(), study_items.find(pilot(), label))
    new = study_items.reworded(stored.item, fillers, **texts)
    return study_items.correct(pilot(), stored.id, new, keep_ratings=keep, edition=edition)


def export(**options):
    return exports.export(pilot(), ".csv", **options).decode()


def plan(text, **options):
    offer = adding.read(pilot(), text.encode(), "items.csv", ReadOptions(**options))
    return adding.plan(pilot(), offer)


def add_items(text, corrections=OnCorrection.SKIP, *, undo=False, **options):
    planned = plan(text, **options)
    return adding.apply(planned, Choices(corrections, undo, planned.offer.brings_ratings))


def add_ratings(text, *columns, **options):
    """After a dry run, which must say the same and change nothing. A second import does neither."""
    arguments = pilot(), text.encode(), "r.csv", ReadOptions(parse_columns(columns), **options)
    before = export()
    preview = ratings.add(*arguments, dry_run=True)
    assert export() == before
    assert ratings.add(*arguments) == preview
    after, again = export(), ratings.add(*arguments)
    assert (again.changes, again.left_out, again.new_raters, export()) == (0, 0, [], after)
    return preview


def add_scores(text, model="mine", **options):
    return scores.add(pilot(), model, text.encode(), "scores.txt", **options)


def counting():
    """(rater, item, filler) to rating, of those that count."""
    found = data.load(pilot())
    rows = found.ratings[~found.ratings["excluded"]].merge(found.fillers, on="filler_id")
    return rows.set_index(["rater", "item", "filler"])["rating"].to_dict()


def score_values(column="value"):
    loaded = data.load(pilot())
    rows = loaded.scores.merge(loaded.fillers)
    return {(row.item, row.filler): getattr(row, column) for row in rows.itertuples()}
