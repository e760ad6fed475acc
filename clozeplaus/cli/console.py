"""Results go to standard output; progress and warnings to standard error."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from rich import progress as bars
from rich.console import Console

from clozeplaus.progress import Progress


def warn(message: str) -> None:
    print(f"clozeplaus: {message}", file=sys.stderr)


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    lines = [header, *rows]
    widths = [max(len(line[column]) for line in lines) for column in range(len(header))]
    for line in lines:
        print("  ".join(map(str.ljust, line, widths)).rstrip())


@contextmanager
def progress_bars() -> Iterator[Progress]:
    """A bar for each label on a terminal; in a log, a line for each tenth of long work."""
    console = Console(stderr=True)
    tasks: dict[str, bars.TaskID] = {}
    tenths: dict[str, int] = {}
    with bars.Progress(
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.TaskProgressColumn(),
        bars.TimeRemainingColumn(),
        console=console,
        transient=True,
        redirect_stdout=False,
        disable=not console.is_terminal,
    ) as display:

        def report(label: str, done: int, total: int) -> None:
            if label not in tasks:
                tasks[label] = display.add_task(label)
            display.update(tasks[label], completed=done, total=total, visible=done < total)
            tenth = 10 * done // max(total, 1)
            if not console.is_terminal and total > 20 and tenths.get(label) != tenth:
                tenths[label] = tenth
                print(f"{label}: {10 * tenth}%", file=sys.stderr, flush=True)

        yield report
