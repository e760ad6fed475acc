"""Measuring models: against people's labels and scores, and on right and wrong fillers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from clozeplaus import scoring
from clozeplaus.analysis.correlation import spearman
from clozeplaus.datasets import comve, near_misses, piqa
from clozeplaus.datasets.contrasts import Contrast
from clozeplaus.datasets.rated import Rated, folds_by_article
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
class ContrastFigures:
    """`right_first` is a share of the pairs of a right and a wrong filler; a tie counts half."""

    items: int
    right_first: float
    right_plausible: float
    wrong_plausible: float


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

    Calibration and stacking are fitted on dev, so `on_dev` cross-validates them by article.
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


def measuring_sets() -> dict[str, list[Contrast]]:
    """The sets that no model is trained on, as far as their files are there."""
    sets = {"near-misses": near_misses.load("dev")}
    for one in near_misses.load("plain"):
        sets.setdefault(one.item.kind, []).append(one)
    if comve.path("dev").exists():
        sets["comve-dev"] = comve.load("dev")
    if piqa.path().exists():
        sets["piqa"] = piqa.load()
    return sets


def contrast_figures(
    contrasts: Sequence[Contrast], values: Floats, plausible: NDArray[np.bool_]
) -> ContrastFigures:
    """`values` and `plausible` have an entry for each filler of each item."""
    sizes = [len(one.item.fillers) for one in contrasts]
    is_right = np.concatenate([np.arange(len(one.item.fillers)) < one.right for one in contrasts])
    leads = [
        np.sign(own[: one.right, None] - own[None, one.right :]).ravel()
        for one, own in zip(contrasts, np.split(values, np.cumsum(sizes)[:-1]), strict=True)
    ]
    return ContrastFigures(
        items=len(contrasts),
        right_first=float(np.concatenate(leads).mean() + 1) / 2,
        right_plausible=float(plausible[is_right].mean()),
        wrong_plausible=float(plausible[~is_right].mean()),
    )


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
    from sklearn.metrics import confusion_matrix, f1_score

    order = list(Verdict)
    labels = np.array([order.index(Verdict.of(score)) for score in scores])
    right = labels == rated.labels
    kinds = np.array([item.kind for item in rated.items])[rated.item_index]
    return Figures(
        n=len(scores),
        accuracy=float(right.mean()),
        f_scores=f1_score(
            rated.labels, labels, labels=range(3), average=None, zero_division=0
        ).tolist(),
        spearman=spearman(scores, rated.gold),
        spearman_from_labels=spearman(labels, rated.gold),
        spearman_both_labels=spearman(labels, rated.labels),
        calibration_error=None
        if probabilities is None
        else calibration_error(probabilities[np.arange(len(labels)), labels], right),
        confusion=confusion_matrix(rated.labels, labels, labels=range(3)).tolist(),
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
    folds = np.array(folds_by_article(rated.items, FOLDS))[rated.item_index]
    scores, probabilities = np.zeros(len(folds)), np.zeros((len(folds), 3))
    for fold in np.unique(folds):
        kept, held = folds != fold, folds == fold
        gold, labels = rated.gold[kept], rated.labels[kept]
        refitted = {}
        for name, (one, values) in members.items():
            head = one.head
            if isinstance(head, Calibration):
                head = Calibration.fit(values[kept], labels)
            own = head.predict(values, VerdictRule.BALANCED)[1][kept]
            refitted[name] = (
                replace(one, head=head, held_out=HeldOut.of("", own, gold, labels)),
                values,
            )
        scores[held], probabilities[held] = (one[held] for one in _stacked(refitted, rule))
    return scores, probabilities


def _stacked(members: Members, rule: VerdictRule) -> tuple[Floats, Floats]:
    stack = Stack.fit({name: one.held_out for name, (one, _) in members.items()})
    own = {
        name: one.head.predict(values, VerdictRule.BALANCED)[1]
        for name, (one, values) in members.items()
    }
    if stack.sole_member:
        one, values = members[stack.sole_member]
        return one.head.predict(values, rule)[1], stack.probabilities(own)
    return stack.predict(own, rule)[1], stack.probabilities(own)


def _single(
    model: Fitted, values: Values, rated: Rated, rule: VerdictRule, on_dev: bool
) -> Predicted:
    """A calibrated model is measured as an ensemble of itself, which is how it gets its odds."""
    if not isinstance(model.head, Calibration):
        return model.head.predict(values, rule)[1], None
    alone = {model.model.name: (model, values)}
    return cross_validated(alone, rated, rule) if on_dev else _stacked(alone, rule)
