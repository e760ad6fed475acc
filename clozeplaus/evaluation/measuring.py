"""Measuring models against people's labels and scores."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from clozeplaus import scoring
from clozeplaus.analysis import verdicts
from clozeplaus.analysis.correlation import spearman
from clozeplaus.datasets.rated import Rated
from clozeplaus.evaluation.contrasts import ContrastFigures, contrast_figures, measuring_sets
from clozeplaus.items import KINDS, PLAUSIBLE_FROM, Verdict
from clozeplaus.models import fitted
from clozeplaus.models.calibration import Calibration
from clozeplaus.models.contract import Values
from clozeplaus.models.fitted import Fitted
from clozeplaus.models.scale import Floats
from clozeplaus.models.seen import item_hash
from clozeplaus.models.signals.reader import Reader
from clozeplaus.models.stack import HeldOut, Stack
from clozeplaus.preparation import as_scored
from clozeplaus.progress import Progress, silent
from clozeplaus.results import ENSEMBLE, VerdictRule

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
    common_sense: dict[str, ContrastFigures] = field(default_factory=dict)


# Scores, and the verdicts' probabilities where the model has them.
Predicted = tuple[Floats, Floats | None]
Members = Mapping[str, tuple[Fitted, Values]]


def evaluate(
    models: Sequence[str],
    rated: Rated,
    rule: VerdictRule = VerdictRule.BALANCED,
    progress: Progress = silent,
    *,
    on_dev: bool = False,
) -> tuple[dict[str, Figures], dict[str, str]]:
    """Each model's figures, and the reason for each that has none. "ensemble" is the line-up's.

    Calibration and stacking are fitted on dev, so `on_dev` cross-validates them by item.
    """
    loaded, failures = fitted.load_each(scoring.members(models))
    stored = {
        name: own for name, one in loaded.items() if (own := _out_of_fold(one, rated)) is not None
    }
    unseen = [one.model for name, one in loaded.items() if name not in stored]
    values, unread = Reader(rated.items, unseen, progress, cached=True).read_all()
    failures |= unread
    read = {name: (loaded[name], own) for name, own in (stored | values).items()}
    predicted = {name: _single(*read[name], rated, rule, on_dev) for name in models if name in read}
    if ENSEMBLE in models:
        lineup = scoring.members(None)
        if missing := [name for name in lineup if name in failures]:
            failures[ENSEMBLE] = f"It needs {', '.join(missing)}."
        else:
            members = {name: read[name] for name in lineup}
            stacked = cross_validated(members, rated, rule) if on_dev else _stacked(members, rule)
            predicted = {ENSEMBLE: stacked} | predicted
    return {name: figures(rated, *one) for name, one in predicted.items()}, failures


def _out_of_fold(model: Fitted, rated: Rated) -> Values | None:
    """For a model trained on these items in folds, what the folds predicted for unseen items."""
    seen, head = model.seen, model.head
    if not isinstance(head, Calibration) or not seen.calibration <= seen.training:
        return None
    if {item_hash(item) for item in rated.items} != seen.calibration:
        return None
    return head.values_at(np.array(model.held_out.scores))


def with_common_sense(
    found: Mapping[str, Figures], rule: VerdictRule, progress: Progress = silent
) -> dict[str, Figures]:
    """Add each model's figures on the right-or-wrong sets, with its calibration as it is."""
    lineup = scoring.members(None)
    loaded = fitted.load_each(scoring.members(list(found)))[0]
    by_model: dict[str, dict[str, ContrastFigures]] = {name: {} for name in found}
    for set_name, contrasts in measuring_sets().items():
        items = [as_scored(one.item)[0] for one in contrasts]
        reader = Reader(items, [one.model for one in loaded.values()], progress, cached=True)
        read = {name: (one, reader.values(one.model)) for name, one in loaded.items()}
        for name in found:
            if name == ENSEMBLE:
                scores = _stacked({member: read[member] for member in lineup}, rule)[0]
            else:
                scores = loaded[name].head.predict(read[name][1], rule)[1]
            by_model[name][set_name] = contrast_figures(contrasts, scores, scores >= PLAUSIBLE_FROM)
    return {name: replace(one, common_sense=by_model[name]) for name, one in found.items()}


def figures(rated: Rated, scores: Floats, probabilities: Floats | None = None) -> Figures:
    order = list(Verdict)
    labels = np.array([order.index(Verdict.of(score)) for score in scores])
    right = labels == rated.labels
    matrix = verdicts.confusion([order[at] for at in rated.labels], [order[at] for at in labels])
    kinds = np.array([item.kind for item in rated.items])[rated.item_index]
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


def cross_validated(members: Members, rated: Rated, rule: VerdictRule) -> Predicted:
    """The ensemble, with the stack and its members' calibration fitted anew for each fold."""
    # An item's fillers share a context, so they share a fold.
    folds = (np.random.default_rng(0).permutation(len(rated.items)) % FOLDS)[rated.item_index]
    own = _balanced_scores(members)
    scores, probabilities = np.zeros(len(folds)), np.zeros((len(folds), 3))
    for fold in np.unique(folds):
        kept, held = folds != fold, folds == fold
        gold, labels = rated.gold[kept], rated.labels[kept]
        for name, (one, values) in members.items():
            if isinstance(one.head, Calibration):
                head = Calibration.fit(values[kept], labels)
                own[name] = head.predict(values, VerdictRule.BALANCED)[1]
        stack = Stack.fit({name: HeldOut.of("", own[name][kept], gold, labels) for name in own})
        scores[held] = stack.predict(own, rule)[1][held]
        probabilities[held] = stack.probabilities(own)[held]
    return scores, probabilities


def _stacked(members: Members, rule: VerdictRule) -> Predicted:
    stack = Stack.fit({name: one.held_out for name, (one, _) in members.items()})
    own = _balanced_scores(members)
    return stack.predict(own, rule)[1], stack.probabilities(own)


def _single(
    model: Fitted, values: Values, rated: Rated, rule: VerdictRule, on_dev: bool
) -> Predicted:
    """A calibrated model is measured as an ensemble of itself, which is how it gets its odds."""
    if not isinstance(model.head, Calibration):
        return model.head.predict(values, rule)[1], None
    alone = {model.model.name: (model, values)}
    return cross_validated(alone, rated, rule) if on_dev else _stacked(alone, rule)


def _balanced_scores(members: Members) -> dict[str, Floats]:
    return {
        name: one.head.predict(own, VerdictRule.BALANCED)[1] for name, (one, own) in members.items()
    }
