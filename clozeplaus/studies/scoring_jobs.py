"""Scoring a study's items: each once for each version of a model, and stored as it goes."""

import logging
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field

from clozeplaus import scoring
from clozeplaus.errors import ClozeplausError
from clozeplaus.progress import Progress, silent
from clozeplaus.store import items, scores, studies
from clozeplaus.store.records import Study
from clozeplaus.studies import manage

# Few, so that somebody on the Score page gets the models between two batches.
BATCH = 8
CLAIM_SECONDS = 60

_log = logging.getLogger(__name__)


@dataclass
class Job:
    """This process's scoring of one study. `problems` say why it stopped short, if it did."""

    item_ids: frozenset[int]
    label: str = "Scoring items"
    done: int = 0
    total: int = 0
    running: bool = True
    problems: list[str] = field(default_factory=list)


_jobs: dict[int, Job] = {}
_starting = threading.Lock()


def unscored(study: str) -> int:
    """How many items lack a score from one of the current models."""
    return len(scores.unscored(manage.find(study).id, scoring.versions()))


def score_study(study: str, progress: Progress = silent) -> dict[str, str]:
    """Score what is unscored, here and now. Returns why, for each model that did not answer."""
    study_id, failures = manage.find(study).id, {}
    pending = scores.unscored(study_id, scoring.versions())
    for start in range(0, len(pending), BATCH):
        progress("Scoring items", start, len(pending))
        batch = items.with_ids(pending[start : start + BATCH])
        # Only the first batch can have downloads to report.
        results = scoring.score_items(
            [one.item for one in batch], progress=silent if start else progress
        )
        scores.save(study_id, batch, results)
        for result in results:
            failures.update(result.failures)
    if pending:
        progress("Scoring items", len(pending), len(pending))
    return failures


def start(study: str, *, retry: bool = False) -> Job | None:
    """The job that scores this study, started if need be; None if nothing is left to score.

    A job that met problems is returned as it ended, unless there are new items or `retry` is set.
    """
    found = manage.find(study)
    with _starting:
        job = _jobs.get(found.id)
        if job and job.running:
            return job
        pending = frozenset(scores.unscored(found.id, scoring.versions()))
        if not pending:
            return None
        if job is None or retry or not job.problems or pending - job.item_ids:
            job = _jobs[found.id] = Job(pending)
            threading.Thread(target=_run, args=(found, job), name="scoring", daemon=True).start()
        return job


def _run(study: Study, job: Job) -> None:
    def report(label: str, done: int, total: int) -> None:
        job.label, job.done, job.total = label, done, total

    finished = threading.Event()
    try:
        while not studies.claim_scoring(study.id, CLAIM_SECONDS):
            studies.with_id(study.id)  # raises if the claim failed because the study is gone
            report("Items left for another app process to score", 0, unscored(study.name))
            time.sleep(2)
        keeper = threading.Thread(target=_keep_claim, args=(study.id, finished), daemon=True)
        keeper.start()
        try:
            failures = score_study(study.name, report)
        finally:
            finished.set()
            keeper.join()
        job.problems = [f"{model}: {reason}" for model, reason in failures.items()]
    except ClozeplausError as error:
        job.problems = [str(error)]
    except Exception:
        _log.exception("Scoring the study failed")
        job.problems = ["Scoring stopped on an unexpected error. The server’s log has the details."]
    finally:
        job.running = False


def _keep_claim(study_id: int, finished: threading.Event) -> None:
    """A claim that is not renewed runs out, so a killed process blocks nobody for long."""
    with suppress(ClozeplausError):
        while not finished.wait(CLAIM_SECONDS / 3):
            studies.renew_scoring(study_id, CLAIM_SECONDS)
        studies.renew_scoring(study_id, 0)
