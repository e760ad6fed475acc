"""What scoring returns."""

import math
from dataclasses import asdict, dataclass
from enum import StrEnum
from html import escape
from typing import TYPE_CHECKING, Any

from clozeplaus.errors import InputError
from clozeplaus.items import IMPLAUSIBLE_UP_TO, PLAUSIBLE_FROM, Verdict

if TYPE_CHECKING:
    import pandas as pd

ENSEMBLE = "ensemble"


class VerdictRule(StrEnum):
    """Where verdicts change: so that each keeps its share, or for the most right answers."""

    BALANCED = "balanced"
    ACCURACY = "accuracy"

    @classmethod
    def named(cls, name: str) -> "VerdictRule":
        if name not in tuple(cls):
            raise InputError(f"There is no rule “{name}”. Choose one of: {', '.join(cls)}.")
        return cls(name)


@dataclass(frozen=True)
class RatingTask:
    """What raters are asked, and so what a chat model is asked.

    Empty `guidelines` stand for a new study's. `labels` name points of the scale.
    """

    guidelines: str = ""
    question: str = "How plausible is “{filler}” here?"
    low: int = 1
    high: int = 5
    labels: tuple[tuple[int, str], ...] = ()


@dataclass(frozen=True)
class ModelScore:
    """One model on one filler. `verdict` is always `Verdict.of(score)`.

    A model with no head has no `score` or `verdict`. `rank` is 1 for the model's best filler of the
    item, and tied fillers share it. A chat model's unreadable answer has no `raw` or `rank` either.
    """

    raw: float | None
    score: float | None
    verdict: Verdict | None
    rank: int | None = None


@dataclass(frozen=True)
class FillerResult:
    """`score`, `verdict` and the `probabilities` of the verdicts are the ensemble's.

    They are None, None and empty when no model with a head answered.
    """

    text: str
    score: float | None
    verdict: Verdict | None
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
    weights that answered, and `failures` says why a model did not. `lower_is_better` names the
    models with no head whose raw value falls as plausibility rises.
    """

    fillers: tuple[FillerResult, ...]
    alternatives: tuple[Alternative, ...]
    weights: dict[str, float]
    versions: dict[str, str]
    failures: dict[str, str]
    notes: tuple[str, ...]
    lower_is_better: tuple[str, ...] = ()

    @property
    def answered_by(self) -> str | None:
        """Whose scores the fillers' own are: a member with the whole share, or the ensemble."""
        sharing = [name for name, weight in self.weights.items() if weight]
        return ENSEMBLE if len(sharing) > 1 else next(iter(sharing), None)

    @property
    def model_names(self) -> list[str]:
        """The models to show side by side. An ensemble of one would only repeat its member."""
        names = self.fillers[0].models
        return [name for name in names if name != ENSEMBLE or len(self.weights) > 1]

    def ranked(self) -> list[FillerResult]:
        """Best first, by the ensemble's raw blend; with no ensemble, by the first model."""

        def place(filler: FillerResult) -> float:
            leading = filler.models.get(ENSEMBLE) or next(iter(filler.models.values()))
            if leading.rank is not None:
                return leading.rank
            return math.inf if leading.raw is None else -leading.raw

        return sorted(self.fillers, key=place)

    def warnings(self) -> list[str]:
        """The failures and notes as sentences; models that failed alike share one."""
        by_reason: dict[str, list[str]] = {}
        for name, why in self.failures.items():
            by_reason.setdefault(why, []).append(name)
        said = [f"{', '.join(names)} could not answer. {why}" for why, names in by_reason.items()]
        if said and self.weights:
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
                (filler.text, name, one.raw, one.score, one.verdict and one.verdict.value)
                for filler in self.fillers
                for name, one in filler.models.items()
            ],
            columns=["filler", "model", "raw", "score", "verdict"],
        )

    def _repr_html_(self) -> str:
        """How a notebook shows it: the table that `clozeplaus score` prints, and the warnings."""
        import pandas as pd

        header, *rows = summary_rows(self)
        table = pd.DataFrame(rows, columns=header).to_html(index=False)
        return table + "".join(f"<p>{escape(warning)}</p>" for warning in self.warnings())


def summary_rows(result: Result) -> list[list[str]]:
    """A header, then the fillers, best first, with the verdict and each model's answer."""
    names = result.model_names
    rows = [
        [one.text, one.verdict or "none", *(format_answer(one.models[name]) for name in names)]
        for one in result.ranked()
    ]
    return [["filler", "verdict", *names], *rows]


def format_score(score: float) -> str:
    """A score to one decimal, never rounded into another verdict's band."""
    if Verdict.of(score) is Verdict.NEUTRAL:
        score = min(max(score, IMPLAUSIBLE_UP_TO + 0.1), PLAUSIBLE_FROM - 0.1)
    return f"{score:.1f}"


def format_raw(raw: float | None) -> str:
    """A model's raw value to four significant digits."""
    return "no answer" if raw is None else f"{raw:.4g}"


def format_answer(one: ModelScore) -> str:
    """The score; for a model with no head, its rank and raw value."""
    if one.score is not None:
        return format_score(one.score)
    return format_raw(one.raw) if one.rank is None else f"#{one.rank} ({format_raw(one.raw)})"
