"""Fitting a model's head on CLAIRE's train split, and recording how it does on dev."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from clozeplaus.datasets import claire
from clozeplaus.datasets.rated import Rated, shuffled
from clozeplaus.errors import InputError
from clozeplaus.items import Context
from clozeplaus.models import fitted, headless, registry
from clozeplaus.models.contract import Signal, Values
from clozeplaus.models.fitted import HEADS, Fitted, Head
from clozeplaus.models.heads import Labels, Linear
from clozeplaus.models.registry import ValueType
from clozeplaus.models.seen import Seen
from clozeplaus.models.signals.reader import Reader
from clozeplaus.models.stack import HeldOut
from clozeplaus.models.table import BUILT_IN, OFFLINE_NGRAMS, HeadKind, Model
from clozeplaus.progress import Progress, silent
from clozeplaus.results import ENSEMBLE, VerdictRule

# The first is the default.
_SUITABLE_HEADS = {
    ValueType.NUMBER: (HeadKind.LINEAR, HeadKind.NB, HeadKind.LOGISTIC),
    ValueType.FREQUENCY: (HeadKind.LINEAR, HeadKind.NB, HeadKind.LOGISTIC),
    ValueType.VECTOR: (HeadKind.LOGISTIC, HeadKind.NB, HeadKind.LINEAR),
    ValueType.TERMS: (HeadKind.TFIDF,),
}


def known_model(name: str) -> Model:
    """What `fit NAME` fits when it is given nothing else."""
    if name == ENSEMBLE:
        raise InputError("The ensemble needs no fitting: it is stacked from its members when used.")
    model = fitted.definition(name)
    if model.head is HeadKind.LEARNT:
        raise InputError(f"{name} learnt from a study. Run `clozeplaus study learn` again.")
    if model.head is HeadKind.CALIBRATED:
        raise InputError(f"{name} is trained, not fitted. Run `clozeplaus train {name}`.")
    return BUILT_IN.get(name, model)


def own_model(
    name: str, measure: str, source: str, head: HeadKind | None, context: Context | None
) -> Model:
    """A new row for the table. A `source` such as `surprisal:NAME` names its own signal."""
    fitted.check_new_name(name)
    if name in BUILT_IN:
        raise InputError(f"{name} is a built-in model. Give your own another name.")
    if named := headless.model(source):
        measure, source = named.signals[0].measure, named.signals[0].source
    kind = registry.kind(measure)
    if kind.values not in _SUITABLE_HEADS:
        raise InputError(
            f"The signal `{measure}` is a rating already, so `fit` has no head for it. "
            "`clozeplaus train` makes tuned models."
        )
    if kind.needs_source and not source:
        raise InputError(f"The signal `{measure}` needs a --source: a hub name or a path.")
    suitable = _SUITABLE_HEADS[kind.values]
    if head and head not in suitable:
        raise InputError(f"The signal `{measure}` takes the heads: {', '.join(suitable)}.")
    source = named_source(source) if kind.needs_source else ""
    return Model(name, (Signal(measure, source, context or kind.context),), head or suitable[0])


def named_source(source: str) -> str:
    """An existing path made absolute, so that the model works from any folder."""
    return source if source in ("", OFFLINE_NGRAMS) else headless.absolute(source)


def fit(model: Model, progress: Progress = silent) -> Path:
    """Fit the head and save the model in the data folder."""
    train = Rated.of(shuffled(claire.load("train"))[: model.sample])
    dev = Rated.of(claire.load("dev"))
    if len(np.unique(train.labels)) < 3:
        raise InputError("The training items lack one of the three verdicts. Use more of them.")
    model = replace(model, signals=tuple(pinned(signal, progress) for signal in model.signals))
    values = Reader(train.items, [model], progress, cached=True).values(model)
    head = _fit_head(model, values, train.labels)
    on_dev = Reader(dev.items, [model], progress, cached=True).values(model)
    seen = Seen.of(train.items, dev.items)
    return fitted.save(
        Fitted(model, head, held_out(head, on_dev, dev), len(train.items), seen=seen)
    )


def held_out(head: Head, values: Values, dev: Rated) -> HeldOut:
    return HeldOut.of(dev.key, head.predict(values, VerdictRule.BALANCED)[1], dev.gold, dev.labels)


def pinned(signal: Signal, progress: Progress) -> Signal:
    """The signal tied to the revision that its source has now."""
    source = registry.source_of(replace(signal, revision=""), progress)
    source.obtain()
    return replace(signal, revision=source.revision())


def _fit_head(model: Model, values: Values, labels: Labels) -> Head:
    assert model.head is not None
    if model.head is HeadKind.LINEAR:
        types = [registry.kind(signal.measure).values for signal in model.signals]
        return Linear.fit(values, labels, zero_is_implausible=types == [ValueType.FREQUENCY])
    return HEADS[model.head].fit(values, labels)
