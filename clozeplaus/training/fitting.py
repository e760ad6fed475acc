"""Fitting a model's head on CLAIRE's train split, and recording how it does on dev."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from clozeplaus.datasets import claire
from clozeplaus.datasets.rated import Rated, shuffled
from clozeplaus.errors import InputError
from clozeplaus.items import Context
from clozeplaus.models import fitted
from clozeplaus.models.fitted import HEADS, Fitted, Head
from clozeplaus.models.heads import Labels, Linear
from clozeplaus.models.signals import ngrams, sources
from clozeplaus.models.signals.reader import Reader, Values
from clozeplaus.models.stack import HeldOut
from clozeplaus.models.table import BUILT_IN, OFFLINE_NGRAMS, HeadKind, Measure, Model, Signal
from clozeplaus.models.transformer import checkpoints
from clozeplaus.progress import Progress, silent
from clozeplaus.results import ENSEMBLE, VerdictRule

_VECTORS = (Measure.EMBEDDING, Measure.GLOVE)
_TEXTS = (Measure.WORDS, Measure.CHARACTERS)


def known_model(name: str) -> Model:
    """What `fit NAME` fits when it is given nothing else."""
    if name == ENSEMBLE:
        raise InputError("The ensemble needs no fitting: it is stacked from its members when used.")
    model = fitted.definition(name)
    if model.head is HeadKind.CALIBRATED:
        raise InputError(f"{name} is trained, not fitted. Run `clozeplaus train {name}`.")
    return BUILT_IN.get(name, model)


def own_model(
    name: str, measure: Measure, source: str, head: HeadKind | None, context: Context | None
) -> Model:
    """A new row for the table. The first head that suits the signal is the default."""
    fitted.check_new_name(name)
    if name in BUILT_IN:
        raise InputError(f"{name} is a built-in model. Give your own another name.")
    if measure is Measure.TUNED:
        raise InputError("A tuned model is trained, not fitted. Run `clozeplaus train`.")
    suitable = [HeadKind.LINEAR, HeadKind.NB, HeadKind.LOGISTIC]
    if measure in _TEXTS:
        suitable, source = [HeadKind.TFIDF], ""
    elif not source:
        raise InputError(f"The signal `{measure}` needs a --source: a hub name or a path.")
    elif measure in _VECTORS:
        suitable.reverse()
    if head and head not in suitable:
        raise InputError(f"The signal `{measure}` takes the heads: {', '.join(suitable)}.")
    short = measure in (*_VECTORS, *_TEXTS, Measure.NGRAM, Measure.VERSION)
    context = context or (Context.SENTENCE if short else Context.FULL)
    return Model(name, (Signal(measure, named_source(source), context),), head or suitable[0])


def named_source(source: str) -> str:
    """An existing path made absolute, so that the model works from any folder."""
    if source in ("", OFFLINE_NGRAMS) or ngrams.is_remote(source):
        return source
    path = Path(source).expanduser()
    return str(path.absolute()) if path.exists() else source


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
    return fitted.save(Fitted(model, head, held_out(head, on_dev, dev), len(train.items)))


def held_out(head: Head, values: Values, dev: Rated) -> HeldOut:
    return HeldOut.of(dev.key, head.predict(values, VerdictRule.BALANCED)[1], dev.gold, dev.labels)


def pinned(signal: Signal, progress: Progress) -> Signal:
    """The signal tied to the revision that its source has now."""
    if not sources.has_files(signal):
        return signal
    known = checkpoints.KNOWN.get(signal.source)
    loose = replace(signal, revision=known.revision if known else "")
    return replace(signal, revision=sources.obtain(loose, progress).revision)


def _fit_head(model: Model, values: Values, labels: Labels) -> Head:
    if model.head is HeadKind.LINEAR:
        only_ngrams = [signal.measure for signal in model.signals] == [Measure.NGRAM]
        return Linear.fit(values, labels, zero_is_implausible=only_ngrams)
    return HEADS[model.head].fit(values, labels)
