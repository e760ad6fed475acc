"""A study's models and its scoring, with real models that need no download."""

import json
import shutil
import threading
import time
from pathlib import Path

import pytest

from clozeplaus import scoring
from clozeplaus.errors import InputError
from clozeplaus.models import fitted, table
from clozeplaus.store import items as stored_items
from clozeplaus.store import studies
from clozeplaus.studies import data, manage, model_choice, scoring_jobs
from tests.store.making import STUDY, items, pilot, study


@pytest.fixture
def scored(monkeypatch):
    """The ids of the items that the models are asked about."""
    asked, score_items = [], scoring.score_items

    def counting(batch, *arguments, **options):
        asked.extend(item.id for item in batch)
        return score_items(batch, *arguments, **options)

    monkeypatch.setattr(table, "lineup", lambda: ("tfidf-nb",))
    monkeypatch.setattr(scoring, "score_items", counting)
    return asked


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def finish(job):
    wait_until(lambda: not job.running)
    return job


def stored():
    columns = ["filler_id", "model", "version", "score"]
    return set(data.load(pilot()).scores[columns].itertuples(index=False, name=None))


def states():
    return {name: one.state for name, one in model_choice.status(pilot()).models.items()}


def replace_model(home, content):
    (home / "models").mkdir(exist_ok=True)
    (home / "models" / "tfidf-nb.json").write_text(content)


def other_weights():
    return json.dumps(json.loads((fitted.SHIPPED / "tfidf-chars-nb.json").read_text()))


def test_each_item_is_scored_once(database, scored):
    study(10)
    stored_items.add(pilot().id, items(1, start=50, gold=[5, 3, 1]), checks=True)
    job = finish(scoring_jobs.start(pilot()))
    assert (job.progress.done, job.progress.total, job.problems) == (10, 10, [])
    assert scoring_jobs.start(pilot()) is None
    manage.add_items(pilot(), items(11))
    finish(scoring_jobs.start(pilot()))
    assert scored == [str(number) for number in range(11)]
    assert len(stored()) == 11 * 3 * 2
    assert {row[1:3] for row in stored()} == set(scoring.versions().items())


def test_new_weights_change_no_stored_score_until_the_lead_scores_again(database, scored, home):
    study(2)
    scoring_jobs.score_study(pilot())
    before = stored()
    home.mkdir(exist_ok=True)
    replace_model(home, other_weights())
    assert scoring_jobs.start(pilot()) is None
    assert scoring_jobs.score_study(pilot()) == {}
    assert stored() == before
    assert states() == {"ensemble": "out of date", "tfidf-nb": "out of date"}

    manage.add_items(pilot(), items(3))
    scoring_jobs.score_study(pilot())
    assert stored() > before
    assert (
        "ensemble, tfidf-nb come from more than one version"
        in model_choice.status(pilot()).notes()[1]
    )

    assert scoring_jobs.drop_out_of_date(pilot()) == {}
    scoring_jobs.score_study(pilot())
    assert len(stored()) == 3 * 3 * 2
    assert not stored() & before
    assert model_choice.status(pilot()).notes() == []


def test_a_new_line_up_waits_for_the_lead_and_a_broken_one_deletes_nothing(
    scored, home, monkeypatch
):
    study(1)
    scoring_jobs.score_study(pilot())
    before = stored()
    monkeypatch.setattr(table, "lineup", lambda: ("tfidf-nb", "tfidf-chars-nb"))
    assert scoring_jobs.unscored(pilot()) == 0
    replace_model(home, "damaged")
    assert set(scoring_jobs.drop_out_of_date(pilot())) == {"ensemble", "tfidf-nb"}
    assert stored() == before


def test_a_study_chooses_its_models_and_loses_no_scores_by_it(database, scored):
    study(1)
    scoring_jobs.score_study(pilot())
    first = {row for row in stored() if row[1] == "tfidf-nb"}
    said = model_choice.choose(pilot(), ["tfidf-chars-nb"])
    assert "Taken off the study: ensemble, tfidf-nb" in said[0]
    scoring_jobs.score_study(pilot())
    assert states() == {"tfidf-chars-nb": "current"}  # an ensemble of one is no second model

    assert "scored anew" in model_choice.choose(pilot(), ["ensemble", "tfidf-chars-nb"])[0]
    assert first < stored()
    with pytest.raises(InputError, match="no model “nonsense”"):
        model_choice.choose(pilot(), ["nonsense"])
    assert model_choice.chosen(pilot()) == ["ensemble", "tfidf-chars-nb"]


def test_a_batch_under_way_does_not_store_the_earlier_ensemble(scored, monkeypatch):
    study(1)
    score_items, models = scoring.score_items, ["ngram-linear", "tfidf-chars-nb"]

    def while_the_lead_chooses(*arguments, **options):
        model_choice.choose(pilot(), models)
        return score_items(*arguments, **options)

    monkeypatch.setattr(scoring, "score_items", while_the_lead_chooses)
    scoring_jobs.score_study(pilot())
    assert {row[1:3] for row in stored()} == set(scoring.versions(models).items())


def test_a_model_with_no_head_joins_without_touching_the_ensemble(scored, tiny_checkpoint):
    study(2)
    scoring_jobs.score_study(pilot())
    before, pll = stored(), f"pll:{tiny_checkpoint('bert')}"
    assert model_choice.choose(pilot(), ["ensemble", pll]) == []
    assert scoring_jobs.score_study(pilot()) == {}
    assert {row for row in stored() if row[1] != pll} == before
    own = data.load(pilot()).scores.query("model == @pll").sort_values("filler_id")
    direct = [one for result in scoring.score_items(items(2), [pll]) for one in result.fillers]
    assert own["value"].tolist() == pytest.approx([one.models[pll].raw for one in direct])
    assert own["score"].isna().all()


def test_the_first_releases_scores_stay_and_are_called_out_of_date(scored, home):
    home.mkdir()
    shutil.copy(Path(__file__).parent / "released" / "0001.db", home / "clozeplaus.db")
    before = stored()
    scoring_jobs.score_study(pilot())
    assert stored() >= before
    assert "ensemble" in model_choice.status(pilot()).out_of_date


def test_an_ensemble_of_other_models_is_not_the_studys(scored):
    study(1)
    [own], [other] = (scoring.score_items(items(1), names) for names in (None, ["tfidf-chars-nb"]))
    assert model_choice.for_study(pilot(), own) == own
    assert list(model_choice.for_study(pilot(), other).fillers[0].models) == ["tfidf-chars-nb"]


def test_a_chat_model_is_asked_what_the_raters_are():
    found = manage.create(STUDY, guidelines="Be strict.")
    task = model_choice.task(found)
    assert (task.guidelines, task.low, task.high) == ("Be strict.", 1, 5)
    assert task.labels[0] == (1, "Very implausible")
    assert "sends the text" in model_choice.choose(pilot(), ["chat:judge"])[-1]


def test_a_pause_stops_the_job_keeps_its_work_and_lasts(database, scored, monkeypatch):
    study(20)
    counting, paused = scoring.score_items, threading.Event()

    def held(*arguments, **options):
        assert options["background"]
        wait_until(lambda: paused.is_set())
        return counting(*arguments, **options)

    monkeypatch.setattr(scoring, "score_items", held)
    job = scoring_jobs.start(pilot())
    wait_until(lambda: job.progress.total)
    scoring_jobs.set_paused(pilot(), True)
    paused.set()
    finish(job)
    assert scoring_jobs.start(pilot()) is None
    assert scoring_jobs.unscored(pilot()) == 20 - scoring_jobs.BATCH
    scoring_jobs.set_paused(pilot(), False)
    finish(scoring_jobs.start(pilot()))
    assert scored == [str(number) for number in range(20)]


def test_a_study_that_another_process_scores_is_left_to_it(database, scored):
    study(2)
    study_id = pilot().id
    assert studies.claim_scoring(study_id, 600)
    job = scoring_jobs.start(pilot())
    wait_until(lambda: "Another app process" in str(job.progress))
    assert scoring_jobs.start(pilot()) is job
    assert scored == []
    studies.renew_scoring(study_id, 0)
    finish(job)
    assert scored == ["0", "1"]


def test_a_failure_is_reported_and_tried_again_only_on_request_or_for_new_items(
    scored, home, monkeypatch
):
    monkeypatch.setattr(table, "lineup", lambda: ("tfidf-nb", "tfidf-chars-nb"))
    study(1)
    replace_model(home, "damaged")
    job = finish(scoring_jobs.start(pilot()))
    assert "tfidf-nb" in job.problems[0]
    assert scoring_jobs.start(pilot()) is job
    manage.add_items(pilot(), items(2))
    assert finish(scoring_jobs.start(pilot())) is not job
    (home / "models" / "tfidf-nb.json").unlink()
    assert finish(scoring_jobs.start(pilot(), retry=True)).problems == []
    # The ensemble that had to do without a member is replaced unasked.
    assert set(states().values()) == {"current"}
