"""Conditions and pairs, against figures that are computed here from the ratings."""

import re
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from clozeplaus.items import Item
from clozeplaus.rating_scale import RatingScale
from clozeplaus.report import charts, headline, sections
from clozeplaus.report.conditions import Conditions
from clozeplaus.studies import manage
from clozeplaus.studies.transfer import exports
from tests.conftest import ROOT
from tests.report import study
from tests.report.study import AWKWARD, RATINGS, SCORES, built, rho, saved, summary

GOOD, MEAN = SCORES["good"], RATINGS.mean(axis=0)

_random = np.random.default_rng(0)
# Twelve pairs, whose better sentence is first in every other one.
IS_BETTER = np.tile([True, False, False, True], 6)
PAIR_SCORES = (2.5 + IS_BETTER + _random.normal(0, 0.7, 24)).round(2).clip(1, 5)
PAIR_SCORES[:2] = 3


def pairs(heading="Plausibility", better="Plausible", worse="Implausible"):
    labels = np.where(IS_BETTER, better, worse).reshape(12, 2).tolist()
    return [
        Item(f"Cook {n} is ______.", ("a", "b"), id=f"p{n}", filler_columns=((heading, (*own,)),))
        for n, own in enumerate(labels)
    ]


def latin_square(raters=8):
    """Each rater sees one sentence of a pair. The effect varies by item and by rater."""
    random = np.random.default_rng(1)
    effects = 2 + random.normal(0, 1.5, (raters, 1)) + random.normal(0, 0.7, 12).repeat(2)
    levels = 4 + random.normal(0, 0.6, (raters, 1)) + random.normal(0, 0.6, 12).repeat(2)
    given = random.normal(levels + effects * (IS_BETTER - 0.5), 0.6).round().clip(1, 7)
    return np.where((np.arange(raters)[:, None] + np.arange(24)) % 2, given, np.nan)


def create(items=None, given=()):
    study.create(
        given=given, scores={"m": PAIR_SCORES}, items=items or pairs(), scale=RatingScale(1, 7)
    )


def wins(values):
    return (values[IS_BETTER] > values[~IS_BETTER]).mean()


def test_a_table_by_kind_or_by_any_column():
    study.create()
    assert [one["value"] for one in summary("pilot")["groups"]] == ["fused head", "metonymy"]
    groups = {one["value"]: one for one in summary("pilot", by="Condition")["groups"]}
    assert set(groups) == {"word", "number", AWKWARD}
    own, good = groups["number"], groups["number"]["models"]["good"]
    assert good["spearman"] == rho(GOOD[1::3], MEAN[1::3])
    assert (own["n"], own["mean"], good["mean"]) == pytest.approx(
        (12, MEAN[1::3].mean(), GOOD[1::3].mean())
    )
    (between,) = summary("pilot")["contrasts"]
    assert not between["paired"]
    assert between["people"]["difference"] == pytest.approx(
        abs(MEAN[:18].mean() - MEAN[18:].mean())
    )


def test_pair_accuracy_and_the_difference_within_pairs():
    create(given=latin_square())
    found, means = summary("pilot"), np.nanmean(latin_square(), axis=0)
    assert (found["pair_accuracy"], found["pair_accuracy_items"]) == (wins(means), 12)
    assert found["models"]["m"]["pair_accuracy"] == wins(PAIR_SCORES) < 1
    (contrast,) = found["contrasts"]
    assert [contrast[key] for key in ("value", "against", "paired")] == [
        *("Plausible", "Implausible", True)
    ]
    people, model = contrast["people"], contrast["models"]["m"]
    by_items = stats.ttest_rel(means[IS_BETTER], means[~IS_BETTER]).confidence_interval()
    assert people["difference"] == pytest.approx(np.mean(by_items))
    assert people["low"] < by_items.low < by_items.high < people["high"]
    expected = stats.ttest_rel(PAIR_SCORES[IS_BETTER], PAIR_SCORES[~IS_BETTER])
    assert (model["low"], model["high"]) == pytest.approx(tuple(expected.confidence_interval()))

    drawn = charts.conditions(Conditions(built(), "Plausibility"))
    (plausible,) = [trace for trace in drawn.data if trace.name == "Plausible"]
    places = (means[IS_BETTER].mean() - 1) / 6, (PAIR_SCORES[IS_BETTER].mean() - 1) / 4
    assert plausible.x == pytest.approx(places)
    assert f"{people['difference']:.2f}" in saved(by="Plausibility")["tables.tex"]()


@pytest.mark.parametrize(
    "labels",
    [("condition", "good", "bad"), ("x", "Sentence_typical", "ATYPICAL"), ("plausible", "1", "0")],
)
def test_labelled_pairs_need_no_ratings(labels):
    create(pairs(*labels))
    found = summary("pilot")
    assert (found["models"]["m"]["pair_accuracy"], found["pair_accuracy"]) == (
        wins(PAIR_SCORES),
        None,
    )
    assert found["contrasts"][0]["people"] is None
    assert headline.answer(built())[0].startswith("m prefers the better sentence")
    assert sections.models(built()).table.header == ["Model", "Pair accuracy", "n"]
    for name in ("report.html", "tables.tex", "fillers.csv"):
        assert "NaN" not in str(saved(by=labels[0])[name]()).rpartition("</head>")[2]


def test_people_decide_which_of_two_unknown_labels_is_the_better():
    gold = np.where(IS_BETTER, 6.0, 2.0).reshape(12, 2).tolist()
    create(
        [replace(one, gold=(*own,)) for one, own in zip(pairs("x", "B", "A"), gold, strict=True)]
    )
    assert summary("pilot")["models"]["m"]["pair_accuracy"] == wins(PAIR_SCORES)
    assert "taken to be “B”" in sections.models(built()).findings[0]


def test_the_mixed_model_in_the_docs_runs_on_the_export_and_agrees(tmp_path, monkeypatch):
    create(given=latin_square(12))
    (tmp_path / "ratings.csv").write_bytes(exports.export(manage.find("pilot"), ".csv"))
    monkeypatch.chdir(tmp_path)
    docs, names = (ROOT / "docs" / "research.md").read_text("utf-8"), {}
    exec(re.search(r"```python\n(.*?)```", docs, re.DOTALL)[1], names)
    people = summary("pilot")["contrasts"][0]["people"]
    assert names["fit"].params["plausible"] == pytest.approx(people["difference"], abs=0.01)
    margin = people["high"] - people["difference"]
    assert margin / 2.1 == pytest.approx(names["fit"].bse["plausible"], rel=0.1)
