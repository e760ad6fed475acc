"""Cosines between the sentence with the filler and with each of the best words (paper, 3.1.2)."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from clozeplaus.items import Context, Item
from clozeplaus.models.contract import Reading
from clozeplaus.models.signals.masked_word import MaskedWord


class Similarity(MaskedWord):
    def read(self, items: Sequence[Item]) -> list[Reading]:
        from clozeplaus.models.transformer.filled_pass import filled_pass

        masked = super().read(items)
        sentences = [
            replace(
                item.within(Context.SENTENCE),
                fillers=(*item.fillers, *(word.text for word in reading.alternatives)),
            )
            for item, reading in zip(items, masked, strict=True)
        ]
        readings = []
        for item, best, one in zip(
            items, masked, filled_pass(self.encoder, sentences), strict=True
        ):
            lengths = np.linalg.norm(one.embedding, axis=1, keepdims=True).clip(min=1e-12)
            fillers, words = np.split(one.embedding / lengths, [len(item.fillers)])
            cosines = fillers @ words.T
            values = {
                "top1-similarity": cosines[:, 0],
                "weighted-similarity": cosines @ [word.probability for word in best.alternatives],
                "max-similarity": cosines.max(1),
            }
            readings.append(replace(best, values=values))
        return readings
