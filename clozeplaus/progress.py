"""How long work tells a command or a page how far it is, and how long it will still take."""

import time
from collections import deque
from collections.abc import Callable

# What is being done, how much is done, and of how much.
Progress = Callable[[str, int, int], None]


def silent(label: str, done: int, total: int) -> None:
    """Report to nobody."""


# The estimate follows the latest reports, so it adapts when the machine gets busier.
_REPORTS_KEPT = 30


class Tracker:
    """A `Progress` that remembers. `done` and `total` count the reports under `label`.

    Any other report, such as of a download, is a passing `step`.
    """

    def __init__(self, label: str, clock: Callable[[], float] = time.monotonic) -> None:
        self.label, self.step, self.done, self.total = label, "", 0, 0
        self._clock = clock
        self._reports: deque[tuple[float, int]] = deque(maxlen=_REPORTS_KEPT)

    def __call__(self, label: str, done: int, total: int) -> None:
        if label == self.label:
            self.step, self.done, self.total = "", done, total
            self._reports.append((self._clock(), done))
        else:
            self.step = f"{label}: {done / total:.0%}" if total else label

    @property
    def share(self) -> float:
        return min(self.done / self.total, 1.0) if self.total else 0.0

    def seconds_left(self) -> float | None:
        """None until there is a pace to go by. The first step, which loads models, is left out."""
        reports = list(self._reports)[1:]
        if len(reports) < 2 or reports[-1][1] <= reports[0][1]:
            return None
        (first_time, first_done), (last_time, last_done) = reports[0], reports[-1]
        return (self.total - last_done) * (last_time - first_time) / (last_done - first_done)

    def __str__(self) -> str:
        if not self.total:
            return f"{self.step or self.label} …"
        text = f"{self.label}: {self.done:,} of {self.total:,}"
        if (seconds := self.seconds_left()) is not None:
            text += f", {_in_words(seconds)} left"
        return f"{text} ({self.step})" if self.step else text


def _in_words(seconds: float) -> str:
    minutes = round(seconds / 60)
    if seconds < 60:
        return "under a minute"
    return f"about {minutes} min" if minutes < 60 else f"about {minutes // 60} h {minutes % 60} min"
