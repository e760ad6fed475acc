"""Learning from a study, with a tiny tuned model in place of the shipped one."""

import itertools
import json
import random
import shutil
from pathlib import Path

import pytest
from scipy.stats import spearmanr
from typer.testing import CliRunner

import clozeplaus
from clozeplaus import scoring
from clozeplaus.cli import app
from clozeplaus.errors import InputError
from clozeplaus.items import make_item
from clozeplaus.models import table
from clozeplaus.rating_scale import RatingScale
from clozeplaus.studies import data, manage, model_choice, scoring_jobs
from clozeplaus.training import learning
from tests import tiny
from tests.store.making import STUDY, pilot, rate, rater

RELEASED = Path(__file__).parents[1] / "models" / "released"
LIKED = {"shoe": 7, "bowl": 6, "rice": 4, "car": 3, "cake": 1}
SENTENCES = [f"{a} ___ then {b} {c}." for a, b, c in itertools.product(tiny.VERBS, repeat=3)]


@pytest.fixture(autouse=True)
def tuned(home, monkeypatch, float32):
    shutil.copytree(RELEASED / "format-2" / "models", home / "models")
    monkeypatch.setenv("CLOZEPLAUS_CHECKPOINTS_DIR", str(RELEASED / "checkpoints"))
    monkeypatch.setattr(table, "lineup", lambda: ("tuned", "words"))


def study_of(count, gold=LIKED.get):
    manage.create(STUDY, scale=RatingScale(1, 7))
    fillers = list(LIKED)
    items = [
        make_item(text, fillers, id=str(at), gold=gold and list(map(gold, fillers)))
        if gold
        else make_item(text, fillers, id=str(at))
        for at, text in enumerate(SENTENCES[:count])
    ]
    manage.add_items(pilot(), items)
    return items


def stored_spearman(model):
    study = data.load(pilot())
    own = study.scores[study.scores["model"] == model].merge(study.fillers)
    return spearmanr(own["raw"], own["gold"]).statistic


def test_a_model_learns_the_studys_order_and_is_judged_out_of_fold():
    items = study_of(40)
    scoring_jobs.score_study(manage.find(STUDY))
    ensemble = model_choice.status(manage.find(STUDY)).models["ensemble"]
    done = CliRunner().invoke(app, ["study", "learn", STUDY, "--name", "ours", "--json"])
    found = json.loads(done.stdout)
    assert found["items"] == 40
    assert 0 < found["low"] < found["difference"] < found["high"]
    assert found["answer"].endswith("a gain beyond noise.")
    assert [point["items"] for point in found["curve"]] == [0, 9, 18, 36]
    assert stored_spearman("tuned") == pytest.approx(found["before"], abs=1e-4)
    assert stored_spearman("ours") == pytest.approx(found["after"], abs=1e-4)
    assert model_choice.status(manage.find(STUDY)).models["ensemble"] == ensemble
    assert scoring.overlap(items, ["ours"])["ours"].out_of_fold == tuple(range(40))

    # Scoring again is out of fold too, and the Score page's own scores stay out of the study.
    manage.delete(pilot())
    study_of(40)
    model_choice.choose(manage.find(STUDY), ["ours", "ensemble"])
    scoring_jobs.score_study(manage.find(STUDY))
    assert stored_spearman("ours") == pytest.approx(found["after"], abs=1e-4)
    assert model_choice.status(manage.find(STUDY)).blended == ["tuned", "words"]
    [on_score_page] = scoring.score_items(items[:1], ["ours", "words"])
    assert list(model_choice.for_study(manage.find(STUDY), on_score_page).fillers[0].models) == [
        "words"
    ]


def test_a_learnt_model_needs_only_its_own_files(home, tmp_path, monkeypatch):
    study_of(12, gold=None)
    rate(rater("ann"), value=lambda turn: LIKED[turn.filler])
    files = clozeplaus.open_study(STUDY).learn("ours")["files"]
    here = clozeplaus.score(SENTENCES[-1], LIKED, ["ours"])
    assert here.ranked()[0].text in ("shoe", "bowl")
    (tmp_path / "other" / "models").mkdir(parents=True)
    for path in files:
        shutil.copy(path, tmp_path / "other" / "models")
    monkeypatch.setenv("CLOZEPLAUS_HOME", str(tmp_path / "other"))
    assert clozeplaus.score(SENTENCES[-1], LIKED, ["ours"]) == here


def test_text_unlike_the_studys_keeps_the_tuned_models_rating():
    study_of(20)
    learning.learn(pilot(), "ours")
    result = clozeplaus.score("9 x ___ q z 4", ["q j k 7 z"], ["ours", "tuned"])
    models = result.fillers[0].models
    assert models["ours"].raw == pytest.approx(models["tuned"].raw)


def test_noise_is_no_gain():
    chance = random.Random(0)
    study_of(30, gold=lambda _: chance.randint(1, 7))
    assert learning.learn(pilot(), "ours").answer.endswith("no gain beyond noise.")


def test_too_few_items_and_a_taken_name_are_refused():
    study_of(9)
    with pytest.raises(InputError, match="too few items to learn from: 9"):
        learning.learn(pilot(), "ours")
    for name in ("words", "tuned-large"):
        with pytest.raises(InputError, match="already"):
            learning.learn(pilot(), name)
