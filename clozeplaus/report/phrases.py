"""Numbers, counts and names as a report's sentences and tables write them."""

from collections.abc import Callable, Sequence

from clozeplaus.analysis.intervals import Estimate
from clozeplaus.results import ENSEMBLE


def number(value: float) -> str:
    return f"{value:.2f}".replace("-0.00", "0.00").replace("-", "−")


def signed(value: float) -> str:
    return f"+{number(value)}" if round(value, 2) > 0 else number(value)


def percent(value: float) -> str:
    return f"{round(100 * value)}%".replace("-", "−")


def points(gap: float) -> str:
    """A difference of two shares, in percentage points."""
    return f"{round(100 * gap):+}".replace("+0", "0").replace("-", "−")


def p_value(value: float | None) -> str:
    return "–" if value is None else "< 0.001" if value < 0.001 else f"{value:.3f}"


def bounds(estimate: Estimate, written: Callable[[float], str] = number) -> str:
    """The interval, or why there is none."""
    if estimate.low is None or estimate.high is None:
        return estimate.reason
    return f"{written(estimate.low)} to {written(estimate.high)}"


def with_interval(estimate: Estimate, written: Callable[[float], str] = number) -> str:
    """A figure that is defined, followed by its interval if it has one."""
    interval = "" if estimate.low is None else f" (95% interval {bounds(estimate, written)})"
    return written(estimate.value or 0) + interval


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(names: Sequence[str], joiner: str = "and") -> str:
    return f"{', '.join(names[:-1])} {joiner} {names[-1]}" if len(names) > 1 else names[0]


def called(*models: str) -> str:
    return listed([f"the {name}" if name == ENSEMBLE else name for name in models])


def opening(*models: str) -> str:
    """Models at the start of a sentence, where their own names keep their small letters."""
    return "T" + called(*models)[1:] if models[0] == ENSEMBLE else called(*models)


def shortened(text: str, width: int) -> str:
    """On one line. The middle goes, since long names often differ only in their ends."""
    line, half = " ".join(text.split()), (width - 1) // 2
    return line if len(line) <= width else f"{line[:half]}…{line[-half:]}"
