"""The field's standard baselines, which read the whole filler and need no fitting."""

import math
from abc import abstractmethod
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from clozeplaus.items import Item
from clozeplaus.models.contract import Reading
from clozeplaus.models.signals.checkpoint import CheckpointSource

if TYPE_CHECKING:
    from clozeplaus.models.transformer.encoder import Encoder
    from clozeplaus.models.transformer.likelihood import FilledPieces


class _Likelihood(CheckpointSource):
    """Always in float32: bfloat16 moves a surprisal by whole bits."""

    batch_size = 4

    @cached_property
    def encoder(self) -> "Encoder":
        from clozeplaus.models.transformer import hardware

        with hardware.in_float32():
            return super().encoder

    def cache_key(self) -> str:
        return "torch.float32"

    @abstractmethod
    def measure(self, item: Item) -> tuple[list["FilledPieces"], list[float]]:
        """For each filler, the text that was read and its value."""

    def read(self, items: Sequence[Item]) -> list[Reading]:
        return [
            Reading(
                {self.signal.measure: np.array(values)},
                notes=self.encoder.notes(shortened=any(text.shortened for text in texts)),
            )
            for texts, values in map(self.measure, items)
        ]


class Surprisal(_Likelihood):
    """In bits, summed over the filler's pieces, given the start token and the text before it."""

    causal = True

    def measure(self, item: Item) -> tuple[list["FilledPieces"], list[float]]:
        from clozeplaus.models.transformer.likelihood import causal_log_probabilities, causal_pieces

        texts = [causal_pieces(self.encoder, item, one, whole=False) for one in item.fillers]
        found = causal_log_probabilities(self.encoder, [(one.ids, one.filler) for one in texts])
        return texts, [-value / math.log(2) for value in found]


class LogProbability(_Likelihood):
    """Of the filled sentence under a causal model, in nats."""

    causal = True

    def measure(self, item: Item) -> tuple[list["FilledPieces"], list[float]]:
        from clozeplaus.models.transformer.likelihood import causal_log_probabilities, causal_pieces

        texts = [causal_pieces(self.encoder, item, one, whole=True) for one in item.fillers]
        spans = [(one.ids, one.sentence) for one in texts]
        return texts, causal_log_probabilities(self.encoder, spans)


class PseudoLogLikelihood(_Likelihood):
    """Of the filled sentence under a masked model, in nats: minicons' `within_word_l2r`."""

    batch_size = 1

    def measure(self, item: Item) -> tuple[list["FilledPieces"], list[float]]:
        from clozeplaus.models.transformer.likelihood import masked_pieces, pseudo_log_likelihood

        texts = [masked_pieces(self.encoder, item, filler) for filler in item.fillers]
        return texts, [pseudo_log_likelihood(self.encoder, text) for text in texts]
