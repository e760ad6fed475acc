"""What scoring returns."""

from dataclasses import asdict, dataclass
from enum import StrEnum
from typing import TYPE_CHECKING, Any

from clozeplaus.items import IMPLAUSIBLE_UP_TO, PLAUSIBLE_FROM, Verdict

if TYPE_CHECKING:
    import pandas as pd

ENSEMBLE = "ensemble"


class VerdictRule(StrEnum):
    """Where verdicts change: so that each keeps its share, or for the most right answers."""

    BALANCED = "balanced"
    ACCURACY = "accuracy"


@dataclass(frozen=True)
class ModelScore:
    """One model on one filler. `verdict` is always `Verdict.of(score)`."""

    raw: float
    score: float
    verdict: Verdict


@dataclass(frozen=True)
class FillerResult:
    """`score`, `verdict` and the `probabilities` of the verdicts are the ensemble's."""

    text: str
    score: float
    verdict: Verdict
    probabilities: dict[Verdict, float]
    models: dict[str, ModelScore]


@dataclass(frozen=True)
class Alternative:
    text: str
    probability: float


@dataclass(frozen=True)
class Result:
    """One item's fillers, in input order.

    By model name: `weights` is each member's share of the ensemble, `versions` identifies the
    weights that answered, and `failures` says why a model did not.
    """

    fillers: tuple[FillerResult, ...]
    alternatives: tuple[Alternative, ...]
    weights: dict[str, float]
    versions: dict[str, str]
    failures: dict[str, str]
    notes: tuple[str, ...]

    def ranked(self) -> list[FillerResult]:
        """Best first. The raw blend decides, since scores stop at 1 and 5."""
        return sorted(self.fillers, key=lambda filler: -filler.models[ENSEMBLE].raw)

    def warnings(self) -> list[str]:
        """The failures and notes as sentences; models that failed alike share one."""
        by_reason: dict[str, list[str]] = {}
        for name, why in self.failures.items():
            by_reason.setdefault(why, []).append(name)
        said = [f"{', '.join(names)} could not answer. {why}" for why, names in by_reason.items()]
        if said:
            used = [name for name, weight in self.weights.items() if weight]
            said.append(f"The ensemble used {', '.join(used)}.")
        return [*said, *self.notes]

    def to_dict(self) -> dict[str, Any]:
        """What `clozeplaus score --json` prints."""
        return asdict(self)

    def to_frame(self) -> "pd.DataFrame":
        """A row for each filler and model: filler, model, raw, score, verdict."""
        import pandas as pd

        return pd.DataFrame(
            [
                (filler.text, name, one.raw, one.score, one.verdict.value)
                for filler in self.fillers
                for name, one in filler.models.items()
            ],
            columns=["filler", "model", "raw", "score", "verdict"],
        )


def format_score(score: float) -> str:
    """A score to one decimal, never rounded into another verdict's band."""
    if Verdict.of(score) is Verdict.NEUTRAL:
        score = min(max(score, IMPLAUSIBLE_UP_TO + 0.1), PLAUSIBLE_FROM - 0.1)
    return f"{score:.1f}"
