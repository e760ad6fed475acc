"""Measuring models against people's labels and scores."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from clozeplaus import scoring
from clozeplaus.analysis import verdicts
from clozeplaus.analysis.correlation import spearman
from clozeplaus.errors import ModelError
from clozeplaus.items import KINDS, Verdict
from clozeplaus.models import fitted
from clozeplaus.models.calibration import Calibration
from clozeplaus.models.fitted import Fitted
from clozeplaus.models.scale import Floats
from clozeplaus.models.signals import Reader, Values
from clozeplaus.models.stack import HeldOut, Stack
from clozeplaus.progress import Progress, silent
from clozeplaus.results import ENSEMBLE, Rule
from clozeplaus.training.rated import Rated

FOLDS = 10
_BINS = 10


@dataclass(frozen=True)
class Figures:
    """`spearman` is the task's: scores against gold scores. The paper's puts predicted labels in
    place of scores; `spearman_both_labels` also puts gold labels in place of gold scores."""

    n: int
    accuracy: float
    f_scores: list[float]
    spearman: float | None
    spearman_from_labels: float | None
    spearman_both_labels: float | None
    calibration_error: float | None
    confusion: list[list[int]]
    by_kind: dict[str, dict[str, float | None]]


@dataclass(frozen=True)
class _Predicted:
    scores: Floats
    probabilities: Floats | None = None


def evaluate(
    models: Sequence[str],
    rated: Rated,
    rule: Rule = Rule.BALANCED,
    progress: Progress = silent,
    *,
    on_dev: bool = False,
) -> tuple[dict[str, Figures], dict[str, str]]:
    """Each model's figures, and the reason for each that has none. "ensemble" is the line-up's.

    Calibration and stacking are fitted on dev, so `on_dev` cross-validates them by item.
    """
    loaded, failures = fitted.load_each(scoring.members(models))
    reader = Reader(rated.items, [one.model for one in loaded.values()], progress, cached=True)
    values = {}
    for name, one in loaded.items():
        try:
            values[name] = reader.values(one.model)
        except ModelError as error:
            failures[name] = str(error)
    predicted = {
        name: _predict(loaded[name], values[name], rated, rule, on_dev)
        for name in models
        if name in values
    }
    if ENSEMBLE in models:
        lineup = scoring.members(None)
        if missing := [name for name in lineup if name in failures]:
            failures[ENSEMBLE] = f"It needs {', '.join(missing)}."
        else:
            members = {name: (loaded[name], values[name]) for name in lineup}
            predicted = {ENSEMBLE: _predict_ensemble(members, rated, rule, on_dev)} | predicted
    return {
        name: figures(rated, one.scores, one.probabilities) for name, one in predicted.items()
    }, failures


def figures(rated: Rated, scores: Floats, probabilities: Floats | None = None) -> Figures:
    order = list(Verdict)
    labels = np.array([order.index(Verdict.of(score)) for score in scores])
    right = labels == rated.labels
    matrix = verdicts.confusion([order[at] for at in rated.labels], [order[at] for at in labels])
    kinds = np.array([item.kind for item in rated.items])[rated.owners]
    return Figures(
        n=len(scores),
        accuracy=float(right.mean()),
        f_scores=[float(value or 0) for value in verdicts.f_scores(matrix)],
        spearman=spearman(scores, rated.gold),
        spearman_from_labels=spearman(labels, rated.gold),
        spearman_both_labels=spearman(labels, rated.labels),
        calibration_error=None
        if probabilities is None
        else calibration_error(probabilities[np.arange(len(labels)), labels], right),
        confusion=matrix.tolist(),
        by_kind={
            kind: {
                "accuracy": float(right[own].mean()),
                "spearman": spearman(scores[own], rated.gold[own]),
            }
            for kind in KINDS
            if (own := kinds == kind).any()
        },
    )


def calibration_error(confidence: Floats, right: Values) -> float:
    """The gap between the stated verdict's probability and its hit rate, over ten equal bins."""
    bins = np.minimum((confidence * _BINS).astype(int), _BINS - 1)
    return float(np.abs(np.bincount(bins, confidence - right)).sum() / len(confidence))


def _folds(rated: Rated) -> list[Values]:
    """For each fold, which fillers it holds. An item's fillers share a context, so one fold."""
    folds = np.random.default_rng(0).permutation(len(rated.items)) % FOLDS
    return [folds[rated.owners] == fold for fold in np.unique(folds)]


def _predict(model: Fitted, values: Values, rated: Rated, rule: Rule, on_dev: bool) -> _Predicted:
    if not isinstance(model.head, Calibration):
        return _Predicted(model.head.judge(values, rule)[1])
    if not on_dev:
        return _Predicted(model.head.judge(values, rule)[1], model.head.probabilities(values))
    scores, probabilities = np.zeros(len(values)), np.zeros((len(values), 3))
    for held in _folds(rated):
        head = Calibration.fit(values[~held], rated.labels[~held])
        scores[held] = head.judge(values[held], rule)[1]
        probabilities[held] = head.probabilities(values[held])
    return _Predicted(scores, probabilities)


def _predict_ensemble(
    members: dict[str, tuple[Fitted, Values]], rated: Rated, rule: Rule, on_dev: bool
) -> _Predicted:
    own = {
        name: one.head.judge(values, Rule.BALANCED)[1] for name, (one, values) in members.items()
    }
    if not on_dev:
        stack = Stack.fit({name: one.held_out for name, (one, _) in members.items()})
        blend = stack.blend(own)
        return _Predicted(
            stack.calibration.judge(blend, rule)[1], stack.calibration.probabilities(blend)
        )
    scores, probabilities = np.zeros(len(rated.gold)), np.zeros((len(rated.gold), 3))
    for held in _folds(rated):
        gold, labels = rated.gold[~held], rated.labels[~held]
        for name, (one, values) in members.items():
            if isinstance(one.head, Calibration):
                own[name] = Calibration.fit(values[~held], labels).judge(values, Rule.BALANCED)[1]
        stack = Stack.fit({name: HeldOut.of("", own[name][~held], gold, labels) for name in own})
        blend = stack.blend(own)[held]
        scores[held] = stack.calibration.judge(blend, rule)[1]
        probabilities[held] = stack.calibration.probabilities(blend)
    return _Predicted(scores, probabilities)
