"""Reading signals from items, with one pass for all the signals that can share it."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clozeplaus.errors import ModelError
from clozeplaus.items import Context, Item
from clozeplaus.models.signals import glove, ngrams, sources
from clozeplaus.models.signals.cache import Arrays, DiskCache
from clozeplaus.models.table import Measure, Model, Signal
from clozeplaus.progress import Progress, silent
from clozeplaus.results import Alternative

# Raise when a pass starts to give other numbers, so that cached ones are not reused.
_PASS_VERSION = 1
_CHUNK = 128
_MASKED = (Measure.TUNED, Measure.PROBABILITY, Measure.LOGIT)
_SIMILARITIES = (Measure.TOP1_SIMILARITY, Measure.WEIGHTED_SIMILARITY, Measure.MAX_SIMILARITY)

Values = NDArray[Any]


@dataclass(frozen=True)
class _Pass:
    masked: bool
    source: str
    context: Context


class Reader:
    """Reads the signals of `models` from one list of items, remembering what it has run.

    With `cached`, transformer passes are also kept on disk, by revision and input.
    """

    def __init__(
        self,
        items: Sequence[Item],
        models: Iterable[Model],
        progress: Progress = silent,
        *,
        cached: bool = False,
    ) -> None:
        self._items, self._progress, self._cached = items, progress, cached
        self._models = list(models)
        self._signals = [signal for model in self._models for signal in model.signals]
        self._passes: dict[_Pass, list[Arrays] | ModelError] = {}
        self._values: dict[Signal, Values] = {}

    def values(self, model: Model) -> Values:
        """A row for every filler of every item, and the columns of the model's signals."""
        for signal in model.signals:
            if signal not in self._values:
                rows = np.concatenate(self._read(signal))
                numeric = rows if rows.dtype.kind == "O" else rows.astype(float)
                self._values[signal] = numeric.reshape(len(rows), -1)
        return np.hstack([self._values[signal] for signal in model.signals])

    def read_all(self) -> tuple[dict[str, Values], dict[str, str]]:
        """The values of every model that can answer, and for each of the others why it cannot."""
        read, failures = {}, {}
        for model in self._models:
            try:
                read[model.name] = self.values(model)
            except ModelError as error:
                failures[model.name] = str(error)
        return read, failures

    def alternatives(self, index: int) -> tuple[Alternative, ...]:
        """From the first masked language model that has read the item, if any has."""
        for one, readings in self._passes.items():
            if one.masked and isinstance(readings, list):
                words = readings[index]["alternatives"].tolist()
                probabilities = readings[index]["alternative_probabilities"].tolist()
                return tuple(map(Alternative, words, probabilities))
        return ()

    def shortened(self, index: int) -> bool:
        done = [readings for readings in self._passes.values() if isinstance(readings, list)]
        return any(readings[index]["shortened"] for readings in done)

    def _read(self, signal: Signal) -> list[Values]:
        if not signal.is_transformer:
            return self._read_words(signal)
        if signal.measure in _SIMILARITIES:
            return self._similarities(signal)
        readings = self._shared(signal, masked=signal.measure in _MASKED)
        name = Path(signal.adapter).name or signal.measure
        if name not in readings[0]:
            raise ModelError(f"{signal.source} has no signal `{name}`. Name another checkpoint.")
        return [reading[name] for reading in readings]

    def _read_words(self, signal: Signal) -> list[Values]:
        path = sources.obtain(signal, self._progress).path if sources.has_files(signal) else Path()
        pairs = [(item.within(signal.context), one) for item in self._items for one in item.fillers]
        if signal.measure is Measure.NGRAM:
            phrases = [ngrams.phrase(item, filler) for item, filler in pairs]
            found: list[float] = []
            for start in range(0, len(phrases), _CHUNK):
                found += ngrams.frequencies(signal.source, phrases[start : start + _CHUNK])
                if ngrams.is_remote(signal.source):
                    self._progress("Asking for n-grams", len(found), len(phrases))
            return [np.array(found)]
        texts = [_running_text(item, filler) for item, filler in pairs]
        if signal.measure is Measure.GLOVE:
            return [np.array([glove.mean_vector(path, text) for text in texts])]
        split = ngrams.words if signal.measure is Measure.WORDS else partial(re.findall, r"[^\t]")
        return [np.array(["\t".join(split(text)) for text in texts], dtype=object)]

    def _similarities(self, signal: Signal) -> list[Values]:
        """Cosines between the sentence with the filler and with each best word (paper, 3.1.2)."""
        best = self._shared(signal, masked=True)
        sentence = replace(signal, context=Context.SENTENCE)
        with_best = [
            replace(item, fillers=tuple(reading["alternatives"].tolist()))
            for item, reading in zip(self._items, best, strict=True)
        ]
        own = self._shared(sentence, masked=False)
        others = self._run(sentence, with_best, masked=False)
        result = []
        for reading, *embedded in zip(best, own, others, strict=True):
            fillers, words = (_unit(one[Measure.EMBEDDING]) for one in embedded)
            cosines = fillers @ words.T
            by_measure = {
                Measure.TOP1_SIMILARITY: cosines[:, 0],
                Measure.WEIGHTED_SIMILARITY: cosines @ reading["alternative_probabilities"],
                Measure.MAX_SIMILARITY: cosines.max(1),
            }
            result.append(by_measure[signal.measure])
        return result

    def _shared(self, signal: Signal, *, masked: bool) -> list[Arrays]:
        key = _Pass(masked, signal.source, signal.context)
        if key not in self._passes:
            try:
                self._passes[key] = self._run(signal, self._items, masked=masked)
            except ModelError as error:
                self._passes[key] = error
        readings = self._passes[key]
        if isinstance(readings, ModelError):
            raise readings
        return readings

    def _run(self, signal: Signal, items: Sequence[Item], *, masked: bool) -> list[Arrays]:
        resource = sources.obtain(signal, self._progress)
        same = [
            s for s in self._signals if (s.source, s.context) == (signal.source, signal.context)
        ]
        adapters = sorted({one.adapter for one in same if one.adapter and masked})

        def compute(chunk: Sequence[Item]) -> list[Arrays]:
            from clozeplaus.models.transformer import passes
            from clozeplaus.models.transformer.encoder import load_encoder

            encoder = load_encoder(signal.source, signal.revision, self._progress)
            try:
                if masked:
                    return passes.masked(encoder, chunk, adapters)
                return passes.filled(encoder, chunk, resource.path)
            except (RuntimeError, AttributeError, IndexError) as error:
                raise ModelError(f"{signal.source} failed on this text: {error}") from error

        items = [replace(item.within(signal.context), id="", kind="", gold=()) for item in items]
        label = f"Reading with {signal.source}"
        if not self._cached:
            return self._in_chunks(label, items, compute)
        from clozeplaus.models.transformer.hardware import precision

        names = [Path(adapter).name for adapter in adapters]
        identity = (_PASS_VERSION, masked, signal.source, resource.revision, precision(), names)
        with DiskCache(repr(identity)) as cache:

            def compute_and_keep(chunk: Sequence[Item]) -> list[Arrays]:
                readings = compute(chunk)
                cache.put(dict(zip(map(repr, chunk), readings, strict=True)))
                return readings

            found = {item: hit for item in items if (hit := cache.get(repr(item)))}
            missing = [item for item in items if item not in found]
            found.update(
                zip(missing, self._in_chunks(label, missing, compute_and_keep), strict=True)
            )
        return [found[item] for item in items]

    def _in_chunks(
        self, label: str, items: Sequence[Item], compute: Callable[[Sequence[Item]], list[Arrays]]
    ) -> list[Arrays]:
        """Shortest first, so that a chunk's batches need little padding."""
        order = sorted(range(len(items)), key=lambda at: len(_running_text(items[at], "")))
        readings: dict[int, Arrays] = {}
        progress = self._progress if len(items) > 1 else silent  # one item is over in a blink
        for start in range(0, len(order), _CHUNK):
            progress(label, start, len(items))
            chunk = order[start : start + _CHUNK]
            readings.update(zip(chunk, compute([items[at] for at in chunk]), strict=True))
            progress(label, len(readings), len(items))
        return [readings[at] for at in range(len(items))]


def _running_text(item: Item, filler: str) -> str:
    parts = (item.title, item.section, item.previous, item.filled(filler), item.following)
    return " ".join(part for part in parts if part)


def _unit(vectors: Values) -> Values:
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(min=1e-12)  # type: ignore[no-any-return]
