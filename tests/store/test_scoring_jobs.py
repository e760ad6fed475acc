"""Scoring a study, with two real models that need no download."""

import time

import pytest

from clozeplaus import scoring
from clozeplaus.models import table
from clozeplaus.store import studies
from clozeplaus.studies import data, manage, scoring_jobs
from tests.store.making import STUDY, items, study


@pytest.fixture
def scored(monkeypatch):
    """The ids of the items that the models are asked about."""
    asked, score_items = [], scoring.score_items

    def counting(batch, **options):
        asked.extend(item.id for item in batch)
        return score_items(batch, **options)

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


def test_each_item_is_scored_once_for_each_version(database, scored, monkeypatch):
    study(10)
    manage.add_items(STUDY, items(1, start=50, gold=[5, 3, 1]), checks=True)
    job = finish(scoring_jobs.start(STUDY))
    assert (job.done, job.total, job.problems) == (10, 10, [])
    assert scoring_jobs.start(STUDY) is None
    manage.add_items(STUDY, items(11))
    finish(scoring_jobs.start(STUDY))
    assert scored == [str(number) for number in range(11)]

    monkeypatch.setattr(table, "lineup", lambda: ("tfidf-nb", "ngram-linear"))
    assert scoring_jobs.unscored(STUDY) == 11
    assert scoring_jobs.score_study(STUDY) == {}
    stored = data.load(STUDY).scores
    assert len(stored) == 11 * 3 * 3
    assert set(zip(stored["model"], stored["version"], strict=True)) == set(
        scoring.versions().items()
    )


def test_a_study_that_another_process_scores_is_left_to_it(database, scored):
    study(2)
    study_id = manage.find(STUDY).id
    assert studies.claim_scoring(study_id, 600)
    job = scoring_jobs.start(STUDY)
    wait_until(lambda: "another app process" in job.label)
    assert scoring_jobs.start(STUDY) is job
    assert scored == []
    studies.renew_scoring(study_id, 0)
    finish(job)
    assert scored == ["0", "1"]


def test_a_failure_is_reported_and_tried_again_only_on_request_or_for_new_items(scored, home):
    study(1)
    (home / "models").mkdir()
    (home / "models" / "tfidf-nb.json").write_text("damaged")
    job = finish(scoring_jobs.start(STUDY))
    assert "tfidf-nb" in job.problems[0]
    assert scoring_jobs.start(STUDY) is job
    manage.add_items(STUDY, items(2))
    assert finish(scoring_jobs.start(STUDY)) is not job
    (home / "models" / "tfidf-nb.json").unlink()
    assert finish(scoring_jobs.start(STUDY, retry=True)).problems == []
    assert scoring_jobs.unscored(STUDY) == 0
