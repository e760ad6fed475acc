"""The parts that a long job is cut into, and the files that keep finished parts until it ends."""

import hashlib
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from pydantic import TypeAdapter

from clozeplaus import scoring, settings
from clozeplaus.errors import InputError
from clozeplaus.files import write_whole
from clozeplaus.items import Item
from clozeplaus.progress import Progress, silent
from clozeplaus.results import Result, VerdictRule

# The same wherever a job runs, because an item's last decimals depend on those batched with it.
PART_ITEMS = 16
KEEP_DAYS = 30

_RESULTS = TypeAdapter(list[Result])


@dataclass(frozen=True)
class Part:
    """`models` has the line-up spelled out, so that a worker's own settings cannot change it."""

    items: tuple[Item, ...]
    models: tuple[str, ...]
    rule: VerdictRule

    def score(self, progress: Progress = silent, *, background: bool = False) -> list[Result]:
        return scoring.score_items(
            self.items, self.models, rule=self.rule, progress=progress, background=background
        )


def split(items: Sequence[Item], models: Sequence[str] | None, rule: VerdictRule) -> list[Part]:
    members = tuple(scoring.members(models))
    starts = range(0, len(items), PART_ITEMS)
    return [Part(tuple(items[start : start + PART_ITEMS]), members, rule) for start in starts]


def kept(part: Part) -> list[Result] | None:
    """The results from an earlier run of this part, with the same versions and precision."""
    try:
        return _RESULTS.validate_json(_path(part).read_bytes())
    except (OSError, ValueError):
        return None


def keep(part: Part, results: list[Result]) -> None:
    """Not where a model failed: the next run should try it again."""
    if not results[0].failures:
        with suppress(InputError):  # a data folder that cannot be written need not stop the job
            write_whole(_path(part), _RESULTS.dump_json(results))


def discard(parts: Sequence[Part]) -> None:
    """Delete what was kept of these parts, and of jobs that nobody came back to."""
    oldest = time.time() - KEEP_DAYS * 24 * 3600
    with suppress(OSError):
        for part in parts:
            _path(part).unlink(missing_ok=True)
        for path in _folder().iterdir():
            if path.stat().st_mtime < oldest:
                path.unlink()


def _folder() -> Path:
    return settings.current().home / "unfinished"


def _path(part: Part) -> Path:
    identity = (part, scoring.versions(part.models), settings.current().precision)
    return _folder() / f"{hashlib.sha256(ascii(identity).encode()).hexdigest()[:32]}.json"
