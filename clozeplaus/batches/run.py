"""Scoring many items, at once or in the background. An interrupted job goes on where it was."""

import logging
import threading
import uuid
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field

from clozeplaus.batches import cluster, parts
from clozeplaus.batches.parts import Part
from clozeplaus.errors import ClozeplausError
from clozeplaus.items import Item
from clozeplaus.progress import Progress, Tracker, silent
from clozeplaus.results import Result, VerdictRule

LABEL = "Scoring items"
WARNINGS_SHOWN = 10
FINISHED_KEPT = 5

_log = logging.getLogger(__name__)


@contextmanager
def scored(
    items: Sequence[Item],
    models: Sequence[str] | None = None,
    *,
    rule: VerdictRule = VerdictRule.BALANCED,
    scheduler: str | None = None,
    background: bool = False,
    progress: Progress = silent,
    warn: Callable[[str], None] = lambda _: None,
) -> Iterator[list[Result]]:
    """Each item's result. Finished parts stay on disk until the block ends without an error.

    So write the results out inside the block. `scheduler` is the address of a Dask scheduler.
    """
    every = parts.split(items, models, rule)
    done = {index: kept for index, part in enumerate(every) if (kept := parts.kept(part))}
    count = sum(map(len, done.values()))
    if count:
        warn(f"Resuming: {count:,} of {len(items):,} items were scored by an earlier run.")
    left = {index: part for index, part in enumerate(every) if index not in done}
    progress(LABEL, count, len(items))
    if scheduler and left:
        finishing = cluster.score(left, scheduler, warn)
    else:
        finishing = _score_here(left, progress, background)
    with closing(finishing):
        for index, results in finishing:
            parts.keep(every[index], results)
            done[index] = results
            count += len(results)
            progress(LABEL, count, len(items))
    in_order = [result for index in range(len(every)) for result in done[index]]
    for message in warnings(in_order):
        warn(message)
    yield in_order
    parts.discard(every)


def _score_here(
    left: Mapping[int, Part], progress: Progress, background: bool
) -> Generator[tuple[int, list[Result]]]:
    for index, part in left.items():
        yield index, part.score(progress, background=background)
        progress = silent  # only the first part can have downloads to report


def warnings(results: Sequence[Result]) -> list[str]:
    """Each once. A large file can have a note for every other item, so only some are shown."""
    said = list(dict.fromkeys(message for result in results for message in result.warnings()))
    if len(said) > WARNINGS_SHOWN:
        more = len(said) - WARNINGS_SHOWN
        said[WARNINGS_SHOWN:] = [f"… and {more:,} more. The table’s `notes` column has them all."]
    if any(result.versions != results[0].versions for result in results):
        said.append(
            "Not all items were scored by the same models and versions, so their scores cannot be "
            "compared. Score the file again."
        )
    return said


class _Paused(ClozeplausError):
    """Ends the scoring from inside its progress report."""


@dataclass(eq=False)
class FileJob:
    """A file that the app scores in the background, so that it outlives a reload.

    It is running, has `results`, has an `error`, or else is paused.
    """

    name: str
    items: list[Item]
    models: list[str]
    notes: list[str]
    id: str = field(default_factory=lambda: uuid.uuid4().hex)
    progress: Tracker = field(default_factory=lambda: Tracker(LABEL))
    running: bool = False
    results: list[Result] | None = None
    warnings: list[str] = field(default_factory=list)
    error: str = ""
    pausing: bool = False

    def start(self) -> None:
        """Also goes on after a pause or an error."""
        with _lock:
            self.pausing = False
            if self.running or self.results is not None:
                return
            self.running, self.error, self.progress = True, "", Tracker(LABEL)
            _jobs[:] = [self, *(job for job in _jobs if job is not self)]
            for job in [job for job in _jobs if not job.running][FINISHED_KEPT:]:
                _jobs.remove(job)
        threading.Thread(target=self._run, name="file scoring", daemon=True).start()

    def pause(self) -> None:
        self.pausing = True

    def _report(self, label: str, done: int, total: int) -> None:
        self.progress(label, done, total)
        if self.pausing and label == LABEL and done < total:
            raise _Paused

    def _run(self) -> None:
        try:
            with scored(self.items, self.models, background=True, progress=self._report) as results:
                self.warnings, self.results = warnings(results), results
        except _Paused:
            pass
        except ClozeplausError as error:
            self.error = str(error)
        except Exception:
            _log.exception("Scoring a file failed")
            self.error = "Scoring stopped on an unexpected error. The server’s log has the details."
        finally:
            self.running = False


_jobs: list[FileJob] = []
_lock = threading.Lock()


def recent_jobs() -> list[FileJob]:
    """This process's jobs, newest first."""
    with _lock:
        return list(_jobs)
