"""A tuned model's uncalibrated rating: its adapter reads each filler as a branch of the trunk."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from clozeplaus.items import Item
from clozeplaus.models.contract import Reading
from clozeplaus.models.signals.checkpoint import CheckpointSource

if TYPE_CHECKING:
    from clozeplaus.models.transformer.masked_pass import MaskedBatch


class TunedRating(CheckpointSource):
    def read(self, items: Sequence[Item]) -> list[Reading]:
        from clozeplaus.models.transformer.masked_pass import masked_pass

        readings = {}
        for batch in masked_pass(self.encoder, items, remember=True):
            ratings = self._ratings(batch, [items[at].fillers for at in batch.indices])
            for row, at in enumerate(batch.indices):
                values = {"tuned": np.array(ratings[row], dtype=np.float32)}
                readings[at] = Reading(values, batch.alternatives[row], batch.notes[row])
        return [readings[at] for at in range(len(items))]

    def _ratings(self, batch: "MaskedBatch", fillers: list[tuple[str, ...]]) -> list[list[float]]:
        """No filler's rating depends on another, so a kept trunk's ratings are used again."""
        import torch

        from clozeplaus.models.tuned.adapter_file import load_adapter

        encoder, path = self.encoder, self.signal.adapter
        if path not in encoder.adapters:
            encoder.adapters[path] = load_adapter(Path(path), encoder)
        known = batch.ratings.setdefault(path, {})
        new = [[one for one in own if (row, one) not in known] for row, own in enumerate(fillers)]
        if any(new):
            pieces = [
                [encoder.tokenizer.filler(passage, filler) for filler in own]
                for passage, own in zip(batch.passages, new, strict=True)
            ]
            with torch.no_grad():
                found = encoder.adapters[path](encoder, batch.trunk, pieces).tolist()
            keys = [(row, filler) for row, own in enumerate(new) for filler in own]
            known.update(zip(keys, found, strict=True))
        return [[known[row, filler] for filler in own] for row, own in enumerate(fillers)]
