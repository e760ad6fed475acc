"""How far work in another thread is, and how long it will still take."""

import time
from collections import deque
from collections.abc import Callable

# The estimate follows the latest reports, so it adapts when the machine gets busier.
_REPORTS_KEPT = 30


class Tracker:
    """A `Progress` that remembers. Only reports under the `main` label count as the work itself."""

    def __init__(self, main: str, clock: Callable[[], float] = time.monotonic) -> None:
        self.main, self.label, self.done, self.total = main, main, 0, 0
        self._clock = clock
        self._reports: deque[tuple[float, int]] = deque(maxlen=_REPORTS_KEPT)

    def __call__(self, label: str, done: int, total: int) -> None:
        self.label, self.done, self.total = label, done, total
        if label == self.main:
            self._reports.append((self._clock(), done))

    @property
    def share(self) -> float:
        return min(self.done / self.total, 1.0) if self.total else 0.0

    def seconds_left(self) -> float | None:
        """None until there is a pace to go by. The first step, which loads models, is left out."""
        reports = list(self._reports)[1:]
        if self.label != self.main or len(reports) < 2 or reports[-1][1] <= reports[0][1]:
            return None
        (first_time, first_done), (last_time, last_done) = reports[0], reports[-1]
        return (self.total - last_done) * (last_time - first_time) / (last_done - first_done)

    def __str__(self) -> str:
        if not self.total:
            return f"{self.label} …"
        if self.label != self.main:
            return f"{self.label}: {self.share:.0%}"
        seconds = self.seconds_left()
        left = "" if seconds is None else f", {in_words(seconds)} left"
        return f"{self.label}: {self.done:,} of {self.total:,}{left}"


def in_words(seconds: float) -> str:
    minutes = round(seconds / 60)
    if seconds < 60:
        return "under a minute"
    return f"about {minutes} min" if minutes < 60 else f"about {minutes // 60} h {minutes % 60} min"
