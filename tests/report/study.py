"""A small study of simulated ratings and scores, whose figures SciPy can recompute."""

import numpy as np
import pytest
from scipy.stats import spearmanr

from clozeplaus import open_study, scoring
from clozeplaus.formats.writing import write_table
from clozeplaus.items import Item
from clozeplaus.report.figures import Report
from clozeplaus.report.files import ReportFiles
from clozeplaus.store import items as stored_items
from clozeplaus.store import raters, ratings
from clozeplaus.store import scores as stored_scores
from clozeplaus.store.db.database import study_transaction
from clozeplaus.store.ratings import NewRating, Origin
from clozeplaus.store.scores import NewScore
from clozeplaus.studies import data, manage
from clozeplaus.studies.transfer import scores as uploaded_scores
from tests.store import making

AWKWARD = '=<img src=x onerror="window.hit=1"> $5-$6 **b** </script>'
RATERS = ("Anna", "Ben", "<s>Cy</s> **C**")
FILLERS = ("salt", "10", AWKWARD)

_random = np.random.default_rng(0)
GOLD = _random.uniform(1, 5, 36).round(2)
RATINGS = np.clip(_random.normal(GOLD, 0.8, (3, 36)).round(), 1, 5).astype(int)
RATINGS[:, 2] = [1, 5, 1]
SCORES = {"good": np.clip(_random.normal(GOLD, 0.4), 1, 5), "poor": _random.uniform(1, 5, 36)}
SCORES["good"][2] = 5
SCORES = {name: values.round(4) for name, values in SCORES.items()}
ITEMS = [
    Item(
        f"Step {n}: add <i>the</i> ______.",
        FILLERS,
        id=f"i{n}",
        kind="metonymy" if n < 6 else "fused head",
        gold=tuple(GOLD[3 * n : 3 * n + 3].tolist()),
        columns=(("list", "AB"[n % 2]),),
        filler_columns=(("condition", ("word", "number", AWKWARD)),),
    )
    for n in range(12)
]


def create(name="pilot", given=RATINGS, scores=SCORES, items=ITEMS, **rules):
    """`given` has a row a rater, for the first fillers, or NaN. Anna's ratings are not blind."""
    made = manage.create(name, **rules)
    study_id = made.id
    manage.add_items(made, items)
    stored = stored_items.of_study(study_id)
    ids = [id for one in stored for id in one.filler_ids]
    versions = scoring.versions()
    new = [
        NewScore(id, model, versions.get(model, "1"), None, float(score))
        for model, values in scores.items()
        for id, score in zip(ids, values, strict=False)
    ]
    with study_transaction(study_id) as (connection, _):
        for at, row in enumerate(given):
            rated = [
                NewRating(id, int(value), origin=Origin.IMPORT, blind=at > 0)
                for id, value in zip(ids, row, strict=False)
                if not np.isnan(value)
            ]
            rater = RATERS[at] if at < len(RATERS) else f"rater {at}"
            ratings.write(connection, raters.enrol(connection, study_id, rater), rated)
        stored_scores.write(connection, new)


def upload(model, values, name="pilot", **options):
    """For the first fillers, as many as there are `values`."""
    rows = [
        {"item": f"i{at // 3}", "filler": FILLERS[at % 3], "score": float(value)}
        for at, value in enumerate(values)
    ]
    uploaded_scores.add(manage.find(name), model, write_table(rows, ".csv"), **options)


def rate_in_person(rater_name, row, name="pilot", word=None, answers=None):
    """Give the ratings in `row` as the Rate page does, at two seconds each."""
    rater = making.rater(rater_name, name)
    if making.tab(rater).screen["kind"] == "consent":
        making.press(rater, "agree")
    if answers:
        making.press(rater, "answer", answers=answers)
    places = {one.sentence: at for at, one in enumerate(ITEMS)}

    def value(turn):
        return row[3 * places[turn.item.sentence] + FILLERS.index(turn.filler)]

    making.rate(rater, value=value, seconds=2.0, word=word)
    return rater


def built(filters=None, **options):
    return Report(data.load(manage.find("pilot")), filters, **options)


def summary(name, **options):
    return open_study(name).report(score=False, **options)


def saved(report=None, by="kind"):
    report = report or built()
    return ReportFiles(report, report.best, by, ask_model=False).writers()


def rho(a, b):
    return pytest.approx(spearmanr(a, b).statistic)
