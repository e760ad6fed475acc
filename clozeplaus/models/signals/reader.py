"""Reading models' signals from items: batching, caching and locking around any source."""

import json
import logging
from collections.abc import Iterable, Sequence
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path

import numpy as np

from clozeplaus.errors import ClozeplausError, ModelError
from clozeplaus.items import Item
from clozeplaus.models import registry
from clozeplaus.models.contract import READING_VERSION, Reading, Signal, Source, Values
from clozeplaus.models.resources import COMPUTE_LOCK
from clozeplaus.models.signals.cache import ReadingCache
from clozeplaus.models.table import Model
from clozeplaus.progress import Progress, silent
from clozeplaus.results import Alternative

_log = logging.getLogger(__name__)


class Reader:
    """Reads the signals of `models` from one list of items.

    Signals that differ only in a measure of the same source share one run. With `cached`, slow
    sources' readings are also kept on disk.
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
        self._readings: dict[Signal, list[Reading]] = {}
        self._errors: dict[Signal, ModelError] = {}

    def values(self, model: Model) -> Values:
        """A row for every filler of every item, and the columns of the model's signals."""
        return np.hstack([self._columns(signal) for signal in model.signals])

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
        """From the first source that gave any for the item."""
        return next(filter(None, (one[index].alternatives for one in self._readings.values())), ())

    def notes(self, index: int) -> tuple[str, ...]:
        said = (note for readings in self._readings.values() for note in readings[index].notes)
        return tuple(dict.fromkeys(said))

    def _columns(self, signal: Signal) -> Values:
        readings = self._shared(signal)
        if signal.measure not in readings[0].values:
            raise ModelError(
                f"{signal.source} has no signal `{signal.measure}`. Name another checkpoint."
            )
        rows = np.concatenate([reading.values[signal.measure] for reading in readings])
        return (rows if rows.dtype.kind == "O" else rows.astype(float)).reshape(len(rows), -1)

    def _shared(self, signal: Signal) -> list[Reading]:
        run = replace(signal, measure=registry.kind(signal.measure).implementation)
        if run not in self._readings and run not in self._errors:
            try:
                self._readings[run] = self._run(registry.source_of(signal, self._progress), run)
            except ModelError as error:
                self._errors[run] = error
            except ClozeplausError:
                raise
            except Exception as error:
                # Libraries raise anything. It must fail only the models that need this source.
                _log.debug("Reading %s failed", signal.measure, exc_info=True)
                cause = str(error).partition("\n")[0] or type(error).__name__
                self._errors[run] = ModelError(f"{signal.source or signal.measure} failed: {cause}")
        if run in self._errors:
            raise self._errors[run]
        return self._readings[run]

    def _run(self, source: Source, run: Signal) -> list[Reading]:
        source.obtain()
        revision = source.revision()
        if run.revision not in ("", revision):
            raise ModelError(f"{run.source} has changed since the model was fitted. Fit it again.")
        items = [_text_of(item).within(run.context) for item in self._items]
        if not self._cached or (conditions := source.cache_key()) is None:
            found = self._in_batches(source, items, None)
        else:
            # An adapter's file name ends in a digest of its content.
            resource = (run.source, revision, Path(run.adapter).stem.rpartition("-")[2])
            identity = json.dumps([READING_VERSION, run.measure, *resource, conditions])
            with ReadingCache(identity) as cache:
                found = cache.readings(items)
                found |= self._in_batches(source, [one for one in items if one not in found], cache)
        return [found[item] for item in items]

    def _in_batches(
        self, source: Source, items: Sequence[Item], cache: ReadingCache | None
    ) -> dict[Item, Reading]:
        """Shortest first, so that a batch needs little padding."""
        ordered = sorted(dict.fromkeys(items), key=_length)
        size, label = source.batch_size, f"Reading with {source.label or source.signal.measure}"
        progress = self._progress if len(ordered) > 1 else silent
        found: dict[Item, Reading] = {}
        for start in range(0, len(ordered), size):
            progress(label, start, len(ordered))
            batch = ordered[start : start + size]
            with nullcontext() if source.is_remote else COMPUTE_LOCK:
                readings = dict(zip(batch, source.read(batch), strict=True))
            if cache:
                cache.keep(readings)
            found |= readings
            progress(label, len(found), len(ordered))
        return found


def _text_of(item: Item) -> Item:
    """Without its id and ratings, which no source may see."""
    return Item(
        item.sentence, item.fillers, item.title, item.section, item.previous, item.following
    )


def _length(item: Item) -> int:
    return sum(map(len, (item.title, item.section, item.previous, item.sentence, item.following)))
