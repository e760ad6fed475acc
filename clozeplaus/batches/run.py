"""Scoring many items so that an interrupted job goes on from where it was."""

from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager

from clozeplaus.batches import cluster, parts
from clozeplaus.batches.parts import Part
from clozeplaus.items import Item
from clozeplaus.progress import Progress, silent
from clozeplaus.results import Result, VerdictRule

LABEL = "Scoring items"
WARNINGS_SHOWN = 10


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
