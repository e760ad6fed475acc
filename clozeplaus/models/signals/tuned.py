"""A tuned model's uncalibrated rating: its adapter reads each filler as a branch of the trunk."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from clozeplaus.items import Item
from clozeplaus.models.contract import Reading, Values
from clozeplaus.models.signals.checkpoint import CheckpointSource
from clozeplaus.models.transformer.passage import Passage

if TYPE_CHECKING:
    from clozeplaus.models.transformer.masked_pass import MaskedBatch
    from clozeplaus.models.tuned.adapter import Adapter


class TunedRating(CheckpointSource):
    """The same pass gives `states`, the pooled hidden states that the rating is made from."""

    def cache_key(self) -> str:
        return f"{super().cache_key()} with states"

    def read(self, items: Sequence[Item]) -> list[Reading]:
        from clozeplaus.models.transformer.masked_pass import masked_pass

        if len(items) == 1:
            self._keep_trunk(items[0])
        readings = {}
        for batch in masked_pass(self.encoder, items, remember=True):
            ratings = self._ratings(batch, [items[at].fillers for at in batch.indices])
            for row, at in enumerate(batch.indices):
                rows = np.array(ratings[row])
                values = {"tuned": rows[:, 0].copy(), "states": rows[:, 1:].astype(np.float16)}
                readings[at] = Reading(values, batch.alternatives[row], batch.notes[row])
        return [readings[at] for at in range(len(items))]

    def _keep_trunk(self, item: Item) -> None:
        """A new item's trunk and ratings are quicker to compute together."""
        from clozeplaus.models.transformer.masked_pass import keep_trunk, kept_batch
        from clozeplaus.models.tuned.adapter import fused_pass

        encoder, passage = self.encoder, Passage.of(item)
        if kept_batch(encoder, passage, remember=True):
            return
        pieces = [encoder.tokenizer.filler(passage, filler) for filler in item.fillers]
        trunk, ratings = fused_pass(
            encoder, self._adapter, encoder.tokenizer.window(passage), pieces, with_states=True
        )
        known = dict(
            zip(((0, filler) for filler in item.fillers), ratings.cpu().numpy(), strict=True)
        )
        keep_trunk(encoder, passage, trunk).ratings[self.signal.adapter] = known

    @property
    def _adapter(self) -> "Adapter":
        from clozeplaus.models.tuned.adapter import load_adapter

        loaded: dict[str, Adapter] = self.encoder.adapters
        if (path := self.signal.adapter) not in loaded:
            loaded[path] = load_adapter(Path(path), self.encoder)
        return loaded[path]

    def _ratings(self, batch: "MaskedBatch", fillers: list[tuple[str, ...]]) -> list[list[Values]]:
        """No filler's rating depends on another, so a kept trunk's ratings are used again."""
        encoder, known = self.encoder, batch.ratings.setdefault(self.signal.adapter, {})
        new = [[one for one in own if (row, one) not in known] for row, own in enumerate(fillers)]
        if any(new):
            pieces = [
                [encoder.tokenizer.filler(passage, filler) for filler in own]
                for passage, own in zip(batch.passages, new, strict=True)
            ]
            found = self._adapter(encoder, batch.trunk, pieces, with_states=True).cpu().numpy()
            keys = [(row, filler) for row, own in enumerate(new) for filler in own]
            known.update(zip(keys, found, strict=True))
        return [[known[row, filler] for filler in own] for row, own in enumerate(fillers)]
