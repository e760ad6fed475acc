"""Results go to standard output; progress and warnings to standard error."""

import io
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from rich import progress as bars
from rich.cells import cell_len, set_cell_size
from rich.console import Console

from clozeplaus.progress import Progress

# Control characters other than the tab and the line feed, and marks that reorder a line.
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


def use_utf8() -> None:
    """Output that is redirected on Windows would be cp1252, which lacks ρ and users' words."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")


def printable(text: str) -> str:
    """With control characters written out as in `\\x1b`, so that text cannot steer a terminal."""
    return _CONTROLS.sub(lambda found: ascii(found[0])[1:-1], text)


def say(message: object) -> None:
    print(printable(str(message)))


def warn(message: str) -> None:
    print(f"clozeplaus: {printable(message)}", file=sys.stderr)


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    lines = [[_one_line(cell) for cell in line] for line in (header, *rows)]
    widths = [max(cell_len(line[column]) for line in lines) for column in range(len(header))]
    for line in lines:
        print("  ".join(map(set_cell_size, line, widths)).rstrip())


def _one_line(text: str) -> str:
    return printable(text).replace("\n", " ").replace("\t", " ")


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
            label = _one_line(label)
            if label not in tasks:
                tasks[label] = display.add_task(label)
            display.update(tasks[label], completed=done, total=total, visible=done < total)
            tenth = 10 * done // max(total, 1)
            if not console.is_terminal and total > 20 and tenths.get(label) != tenth:
                tenths[label] = tenth
                print(f"{label}: {10 * tenth}%", file=sys.stderr, flush=True)

        yield report
