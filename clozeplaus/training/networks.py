"""An adapter together with its frozen encoder, for training."""

import random
from collections.abc import Sequence

import torch
from torch import Tensor, nn

from clozeplaus.items import Item
from clozeplaus.models.transformer.encoder import Encoder
from clozeplaus.models.transformer.trunk import run_trunk
from clozeplaus.models.tuned.adapter import Adapter, AdapterConfig
from clozeplaus.training.batches import Encoded, by_length, encode

_DROPOUT = 0.1
_PREDICTION_PIECES = 8192


class AdapterNetwork(nn.Module):
    """Only the adapter's weights are its own."""

    def __init__(self, encoder: Encoder, config: AdapterConfig) -> None:
        super().__init__()
        self.encoder = encoder
        self.adapter = Adapter(encoder.model.config, config, _DROPOUT).to(encoder.model.device)

    def forward(self, batch: Sequence[Encoded]) -> Tensor:
        trunk = run_trunk(self.encoder, [item.window for item in batch], remember=True)
        ratings: Tensor = self.adapter(self.encoder, trunk, [item.fillers for item in batch])
        return ratings


@torch.no_grad()
def predict(network: AdapterNetwork, items: Sequence[Item]) -> list[list[float]]:
    """For each item, its fillers' uncalibrated ratings."""
    network.eval()
    encoded = [encode(network.encoder.tokenizer, item) for item in items]
    ratings: list[list[float]] = [[] for _ in items]
    for batch in by_length(encoded, _PREDICTION_PIECES, random.Random(0)):
        flat = network([encoded[at] for at in batch]).cpu()
        for at, own in zip(
            batch, flat.split([len(items[at].fillers) for at in batch]), strict=True
        ):
            ratings[at] = own.tolist()
    return ratings
