"""A masked language model's probability and logit of the filler's last word (paper, 2.1)."""

from collections.abc import Sequence

from clozeplaus.items import Item
from clozeplaus.models.contract import Reading
from clozeplaus.models.signals.checkpoint import CheckpointSource


class MaskedWord(CheckpointSource):
    def read(self, items: Sequence[Item]) -> list[Reading]:
        from clozeplaus.models.transformer.masked_pass import masked_pass

        readings = {}
        for batch in masked_pass(self.encoder, items):
            for row, (at, passage) in enumerate(zip(batch.indices, batch.passages, strict=True)):
                logits, tokenizer = batch.trunk.logits[row].cpu(), self.encoder.tokenizer
                pieces = [tokenizer.last_word(passage, filler)[1] for filler in items[at].fillers]
                values = {
                    "logit": logits[pieces].numpy(),
                    "probability": logits.softmax(-1)[pieces].numpy(),
                }
                readings[at] = Reading(values, batch.alternatives[row], batch.notes[row])
        return [readings[at] for at in range(len(items))]
