"""Scoring items with named models and their ensemble."""

import hashlib
import threading
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass

from clozeplaus.errors import ClozeplausError, InputError, ModelError
from clozeplaus.items import Item, Verdict, typed_item
from clozeplaus.models import fitted, table
from clozeplaus.models.fitted import Fitted
from clozeplaus.models.heads import Prediction
from clozeplaus.models.signals.reader import Reader
from clozeplaus.models.stack import Stack
from clozeplaus.progress import Progress, silent
from clozeplaus.results import ENSEMBLE, FillerResult, ModelScore, Result, VerdictRule

_SHORTENED = "The text is longer than a model can read, so it read the part around the blank."


def score(
    text: str,
    fillers: Iterable[str],
    models: Sequence[str] | None = None,
    *,
    title: str = "",
    section: str = "",
    previous: str = "",
    following: str = "",
    rule: str = "balanced",
) -> Result:
    """Score each filler in the one blank of `text`, a sentence or a whole step.

    `models` names the ensemble's members; None, or "ensemble" among them, stands for the line-up.
    A model that cannot answer is named in `Result.failures`; if none can, ModelError is raised.
    """
    item = typed_item(
        text, fillers, title=title, section=section, previous=previous, following=following
    )
    if rule not in tuple(VerdictRule):
        raise InputError(f"There is no rule “{rule}”. Choose one of: {', '.join(VerdictRule)}.")
    return score_items([item], models, rule=VerdictRule(rule))[0]


def score_items(
    items: Sequence[Item],
    models: Sequence[str] | None = None,
    *,
    rule: VerdictRule = VerdictRule.BALANCED,
    progress: Progress = silent,
) -> list[Result]:
    """As `score`, for items that are already checked."""
    loaded, failures = fitted.load_each(members(models))
    if not items:
        return []
    reader = Reader(items, [one.model for one in loaded.values()], progress)
    read, unread = reader.read_all()
    failures |= unread
    if not read:
        raise ModelError(" ".join(f"{name} cannot answer. {why}" for name, why in failures.items()))

    answered = {name: loaded[name] for name in read}
    predicted = {name: one.head.predict(read[name], rule) for name, one in answered.items()}
    balanced = predicted
    if rule is not VerdictRule.BALANCED:
        balanced = {
            name: one.head.predict(read[name], VerdictRule.BALANCED)
            for name, one in answered.items()
        }
    stack = _stack(answered)
    blend = stack.blend({name: scores for name, (_, scores) in balanced.items()})
    predicted = {ENSEMBLE: stack.calibration.predict(blend, rule)} | predicted
    rows = iter(_by_filler(predicted))
    probabilities = iter(stack.calibration.probabilities(blend).tolist())
    notes = tuple(
        f"{name} is not in the ensemble: it was calibrated on other items than the first model."
        for name in answered
        if name not in stack.weights
    )
    answered_versions = _versions(answered)
    return [
        Result(
            fillers=tuple(_filler(text, next(rows), next(probabilities)) for text in item.fillers),
            alternatives=reader.alternatives(index),
            weights=dict(stack.weights),
            versions=dict(answered_versions),
            failures=dict(failures),
            notes=(*notes, _SHORTENED) if reader.shortened(index) else notes,
        )
        for index, item in enumerate(items)
    ]


def members(models: Sequence[str] | None) -> list[str]:
    """The models that a request stands for, with the ensemble spelled out."""
    asked = [models] if isinstance(models, str) else models or [ENSEMBLE]
    names = [one for name in asked for one in (table.lineup() if name == ENSEMBLE else [name])]
    for name in names:
        fitted.check_known(name)
    return list(dict.fromkeys(names))


def versions(models: Sequence[str] | None = None) -> dict[str, str]:
    """What `Result.versions` will be if every fitted model answers. Loads no weights."""
    return _versions(fitted.load_each(members(models))[0])


def _versions(models: dict[str, Fitted]) -> dict[str, str]:
    own = {name: one.version for name, one in models.items()}
    return {ENSEMBLE: hashlib.sha256(repr(sorted(own.items())).encode()).hexdigest()[:12]} | own


_stacks: dict[tuple[tuple[str, str], ...], Stack] = {}


def _stack(models: dict[str, Fitted]) -> Stack:
    key = tuple((name, one.version) for name, one in models.items())
    if key not in _stacks:
        _stacks[key] = Stack.fit({name: one.held_out for name, one in models.items()})
    return _stacks[key]


def _by_filler(predicted: dict[str, Prediction]) -> list[dict[str, ModelScore]]:
    columns = [
        [
            ModelScore(*pair, Verdict.of(pair[1]))
            for pair in zip(raw.tolist(), own.tolist(), strict=True)
        ]
        for raw, own in predicted.values()
    ]
    return [dict(zip(predicted, row, strict=True)) for row in zip(*columns, strict=True)]


def _filler(text: str, models: dict[str, ModelScore], probabilities: list[float]) -> FillerResult:
    own = models[ENSEMBLE]
    by_verdict = dict(zip(Verdict, probabilities, strict=True))
    return FillerResult(text, own.score, own.verdict, by_verdict, models)


@dataclass
class WarmUp:
    """How far the line-up is with loading in the background."""

    label: str = "Starting the models"
    share: float = 0.0
    finished: bool = False

    def run(self) -> None:
        def report(label: str, done: int, total: int) -> None:
            self.label, self.share = label, min(done / total, 1.0)

        try:
            # Failures are reported where somebody scores, which tries again.
            with suppress(ClozeplausError):
                score_items([typed_item("Bake the ___.", ["cake"])], progress=report)
        finally:
            self.finished = True


_warm_up = WarmUp()
_warm_up_started = threading.Lock()


def warm_up() -> WarmUp:
    """Start loading the line-up, unless this process already has."""
    if _warm_up_started.acquire(blocking=False):
        threading.Thread(target=_warm_up.run, name="warm-up", daemon=True).start()
    return _warm_up
