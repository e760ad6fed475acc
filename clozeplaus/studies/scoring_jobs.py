"""Adding a study's missing scores, at once or in the background, and storing them as it goes."""

import logging
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

from clozeplaus import scoring
from clozeplaus.errors import ClozeplausError, ModelError
from clozeplaus.progress import Progress, Tracker, silent
from clozeplaus.results import ENSEMBLE
from clozeplaus.store import items, scores, studies
from clozeplaus.store.db.database import study_transaction
from clozeplaus.store.records import Study
from clozeplaus.studies import model_choice
from clozeplaus.studies.model_choice import Status

# Few, so that a pause takes effect soon and a killed process loses little.
BATCH = 8
CLAIM_SECONDS = 60
LABEL = "Scoring items"
# Up to this size, readings stay on disk, at 4 kB a filler, so that learning need not repeat them.
CACHED_FILLERS = 20_000

# The items that each group of models has yet to score. The ensemble and its members form one.
Pending = dict[tuple[str, ...], frozenset[int]]

_log = logging.getLogger(__name__)


@dataclass
class Job:
    """This process's scoring of one study. `problems` say why it stopped short, if it did."""

    pending: Pending
    progress: Tracker = field(default_factory=lambda: Tracker(LABEL))
    running: bool = True
    problems: list[str] = field(default_factory=list)

    def covers(self, pending: Pending) -> bool:
        return all(ids <= self.pending.get(group, frozenset()) for group, ids in pending.items())


_jobs: dict[int, Job] = {}
_starting = threading.Lock()


def unscored(study: Study, status: Status | None = None) -> int:
    """How many items lack a score from one of the study's models."""
    return len(_item_ids(_pending(status or model_choice.status(study))))


def score_study(study: Study, progress: Progress = silent) -> dict[str, str]:
    """Add the missing scores, here and now. Returns why, for each model that did not answer.

    It may raise a ModelError instead when none did.
    """
    return _score(model_choice.status(study), progress)


def add_model(study: Study, name: str, item_ids: Sequence[int]) -> None:
    """Make a model that was just saved one of the study's, with fresh scores for these items."""
    stored = items.with_ids(item_ids)
    results = scoring.score_items(
        [one.item for one in stored], [name], cached=True, out_of_fold=True
    )
    model_choice.choose(study, [*filter(model_choice.is_model, model_choice.chosen(study)), name])
    with study_transaction(study.id) as (connection, _):
        scores.delete(connection, study.id, name)
    scores.save(study.id, stored, [model_choice.only(result, [name]) for result in results])


def drop_out_of_date(study: Study, progress: Progress = silent) -> dict[str, str]:
    """Delete the out-of-date scores, so that scoring makes them anew.

    A model that cannot answer now keeps its scores, and is returned with the reason.
    """
    status = model_choice.status(study)
    found = status.study
    failures: dict[str, str] = {}
    if not status.out_of_date:
        return {}
    trial = [one.item for one in items.of_study(found.id)[:1]]
    for group in _groups(status):
        if set(status.out_of_date) & set(group):
            try:
                [result] = scoring.score_items(
                    trial, _members(group), progress=progress, task=model_choice.task(found)
                )
                failed = result.failures
            except ModelError as error:
                failed = dict.fromkeys(_members(group), str(error))
            failures |= failed
            if failed and ENSEMBLE in group:
                failures[ENSEMBLE] = "It needs all of its members."
    status = model_choice.status(study)  # a model's first download settles its version
    with study_transaction(found.id) as (connection, _):
        for name in status.out_of_date:
            if name not in failures:
                scores.delete(connection, found.id, name, keep_version=status.models[name].current)
    return failures


def is_paused(study: Study) -> bool:
    return scores.is_paused(study.id)


def set_paused(study: Study, paused: bool) -> None:
    """For every app process, and across restarts. `score_study` takes no notice of it."""
    scores.set_paused(study.id, paused)


def start(study: Study, *, retry: bool = False, status: Status | None = None) -> Job | None:
    """The job that scores this study, started if need be; None if it is paused or fully scored.

    A job that met problems is returned as it ended, unless there is new work or `retry` is set.
    """
    with _starting:
        job = _jobs.get(study.id)
        if scores.is_paused(study.id):
            return None
        if job and job.running:
            return job
        pending = _pending(status or model_choice.status(study))
        if not pending:
            return None
        if job is None or retry or not job.problems or not job.covers(pending):
            job = _jobs[study.id] = Job(pending)
            threading.Thread(target=_run, args=(study, job), name="scoring", daemon=True).start()
        return job


def _groups(status: Status) -> list[tuple[str, ...]]:
    alone: list[tuple[str, ...]] = [(one,) for one in status.members if one not in status.blended]
    return [(ENSEMBLE, *status.blended), *alone] if status.blended else alone


def _members(group: tuple[str, ...]) -> list[str]:
    return [name for name in group if name != ENSEMBLE]


def _pending(status: Status) -> Pending:
    def lacking(name: str) -> set[int]:
        model = status.models[name]
        settled = not any(one.endswith(scores.PROVISIONAL) for one in model.versions)
        if model.scored == status.fillers and settled:
            return set()
        # A model that has joined the line-up since the ensemble scored waits for scoring again.
        if not model.scored and ENSEMBLE in status.out_of_date and name in status.blended:
            return set()
        return scores.lacking(status.study.id, name)

    pending = {group: frozenset().union(*map(lacking, group)) for group in _groups(status)}
    return {group: ids for group, ids in pending.items() if ids}


def _item_ids(pending: Pending) -> list[int]:
    return sorted(frozenset().union(*pending.values()))


def _score(
    status: Status,
    progress: Progress,
    *,
    background: bool = False,
    stop: Callable[[], bool] = lambda: False,
) -> dict[str, str]:
    study, pending = status.study, _pending(status)
    item_ids, task = _item_ids(pending), model_choice.task(study)
    failures = dict.fromkeys(status.unknown, "This installation has no such model.")
    for start in range(0, len(item_ids), BATCH):
        if not pending or stop():
            return failures
        progress(LABEL, start, len(item_ids))
        stored = items.with_ids(item_ids[start : start + BATCH])
        for group, wanted in list(pending.items()):
            if not (batch := [one for one in stored if one.id in wanted]):
                continue
            members = _members(group)
            try:
                results = scoring.score_items(
                    [one.item for one in batch],
                    members,
                    # Only a group's first batch can have downloads to report.
                    progress=progress if batch[0].id == min(wanted) else silent,
                    task=task,
                    background=background,
                    cached=status.fillers <= CACHED_FILLERS,
                    out_of_fold=True,
                )
            except ModelError as error:
                if _groups(status) == [group]:
                    raise
                why = str(error).removeprefix(f"{members[0]} cannot answer. ")
                failures[", ".join(members)] = why
                del pending[group]
                continue
            results = [model_choice.only(result, group) for result in results]
            if not scores.save(study.id, batch, results, status.chosen):
                anew = model_choice.status(studies.with_id(study.id))
                return _score(anew, progress, background=background, stop=stop)
            failures |= results[0].failures
    if item_ids:
        progress(LABEL, len(item_ids), len(item_ids))
    return failures


def _run(study: Study, job: Job) -> None:
    try:
        while not studies.claim_scoring(study.id, CLAIM_SECONDS):
            studies.with_id(study.id)  # raises if the claim failed because the study is gone
            job.progress("Another app process is scoring this study", 0, 0)
            time.sleep(2)
        with _claim_kept(study.id):
            failures = _score(
                model_choice.status(studies.with_id(study.id)),
                job.progress,
                background=True,
                stop=lambda: scores.is_paused(study.id),
            )
        job.problems = [f"{model}: {reason}" for model, reason in failures.items()]
    except ClozeplausError as error:
        job.problems = [str(error)]
    except Exception:
        _log.exception("Scoring the study failed")
        job.problems = ["Scoring stopped on an unexpected error. The server’s log has the details."]
    finally:
        job.running = False


@contextmanager
def _claim_kept(study_id: int) -> Iterator[None]:
    """A claim that is not renewed runs out, so a killed process blocks nobody for long."""
    finished = threading.Event()

    def keep() -> None:
        with suppress(ClozeplausError):
            while not finished.wait(CLAIM_SECONDS / 3):
                studies.renew_scoring(study_id, CLAIM_SECONDS)
            studies.renew_scoring(study_id, 0)

    keeper = threading.Thread(target=keep, daemon=True)
    keeper.start()
    try:
        yield
    finally:
        finished.set()
        keeper.join()
