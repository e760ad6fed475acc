"""Files that the app scores in the background, so that they outlive a page's run or a reload."""

import logging
import threading
import uuid
from dataclasses import dataclass, field

from clozeplaus.batches import run
from clozeplaus.errors import ClozeplausError
from clozeplaus.items import Item
from clozeplaus.results import Result
from clozeplaus.time_left import Tracker

FINISHED_KEPT = 5

_log = logging.getLogger(__name__)


class _Paused(ClozeplausError):
    """Ends the scoring from inside its progress report."""


@dataclass(eq=False)
class FileJob:
    """It is running, has `results`, has an `error`, or else is paused."""

    name: str
    items: list[Item]
    models: list[str]
    notes: list[str]
    id: str = field(default_factory=lambda: uuid.uuid4().hex)
    progress: Tracker = field(default_factory=lambda: Tracker(run.LABEL))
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
            self.running, self.error, self.progress = True, "", Tracker(run.LABEL)
            _jobs[:] = [self, *(job for job in _jobs if job is not self)]
            for job in [job for job in _jobs if not job.running][FINISHED_KEPT:]:
                _jobs.remove(job)
        threading.Thread(target=self._run, name="file scoring", daemon=True).start()

    def pause(self) -> None:
        self.pausing = True

    def _report(self, label: str, done: int, total: int) -> None:
        self.progress(label, done, total)
        if self.pausing and label == run.LABEL and done < total:
            raise _Paused

    def _run(self) -> None:
        try:
            with run.scored(
                self.items, self.models, background=True, progress=self._report
            ) as results:
                self.warnings, self.results = run.warnings(results), results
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


def recent() -> list[FileJob]:
    """This process's jobs, newest first."""
    with _lock:
        return list(_jobs)
