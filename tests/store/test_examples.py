"""The studies that an empty page offers."""

import pytest

import clozeplaus
from clozeplaus import scoring
from clozeplaus.datasets.examples import examples as bundled
from clozeplaus.models import table
from clozeplaus.studies import data, examples, quality, scoring_jobs
from tests import tiny


@pytest.mark.parametrize("lineup", ["default", "light"])
def test_the_example_is_whole_at_once_with_one_careless_rater(lineup, monkeypatch):
    monkeypatch.setenv("CLOZEPLAUS_LINEUP", lineup)
    study = examples.simulated()
    assert scoring_jobs.unscored(study) == 0, "run `python -m benchmarks.example_scores`"
    assert set(data.load(study).ratings["origin"]) == {"simulated"}
    raters = quality.by_rater(study)
    assert raters.loc[raters["concerns"] != "", "rater"].tolist() == [examples.CARELESS]
    assert clozeplaus.open_study(study.name).report()["simulated"] is True
    assert examples.simulated().name == "Simulated example 2"


@pytest.mark.slow
def test_the_examples_shipped_scores_are_what_the_models_give(float32):
    scores = data.load(examples.simulated()).scores.sort_values("filler_id")
    fresh = [one for result in scoring.score_items(bundled()[:3]) for one in result.fillers]
    for model in ("ensemble", *table.lineup()):
        stored = scores.loc[scores["model"] == model, "score"].tolist()[: len(fresh)]
        assert stored == pytest.approx([one.models[model].score for one in fresh], abs=0.01)


def test_the_claire_sample_has_the_crowds_means_as_gold(home):
    split = tiny.labelled(60, seed=3)
    tiny.write_split(home / "claire", "test", split)
    study = data.load(examples.claire_sample())
    gold = {one.item.id: one.item.gold for one in split}
    assert len(study.items) > 20
    assert all(item.gold == gold[item.id] for item in study.items.values())
    assert not study.study.simulated
