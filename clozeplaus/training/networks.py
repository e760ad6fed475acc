"""What is trained to rate fillers: an adapter on a frozen encoder, or a whole cross-encoder."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from clozeplaus.items import Item
from clozeplaus.models.transformer import hardware, loading
from clozeplaus.models.transformer.encoder import Encoder
from clozeplaus.models.transformer.passage import Passage
from clozeplaus.models.transformer.tokenizer import Window, WindowTokenizer
from clozeplaus.models.transformer.trunk import run_trunk
from clozeplaus.models.tuned.adapter import MEAN_RATING, Adapter, AdapterConfig

_DROPOUT = 0.1
# About what an item's branches add to its length, in pieces.
_BRANCH_PIECES = 30
# A cross-encoder's lowest layer learns at this share of its highest one's rate.
_LOWEST_RATE = 0.25
# Its head starts from nothing, and learns so many times faster.
_HEAD_RATE = 10.0


@dataclass(frozen=True)
class Encoded:
    window: Window
    fillers: list[list[int]]


# Most items come up again in every epoch.
@lru_cache(maxsize=200_000)
def encode(tokenizer: WindowTokenizer, item: Item) -> Encoded:
    passage = Passage.of(item)
    fillers = [tokenizer.filler(passage, filler) for filler in item.fillers]
    return Encoded(tokenizer.window(passage), fillers)


class Network(nn.Module):
    """Called with a batch of `Encoded` items, it gives each filler's uncalibrated rating."""

    tokenizer: WindowTokenizer

    def pieces(self, item: Encoded) -> int:
        """How many pieces go through the layers for this item."""
        raise NotImplementedError

    def parameter_groups(self) -> list[dict[str, Any]]:
        """For the optimiser. `rate` multiplies the learning rate."""
        return [{"params": list(self.parameters()), "rate": 1.0}]

    def batches(
        self, items: Sequence[Encoded], pieces: int | None, rng: random.Random
    ) -> list[list[int]]:
        """Indices in shuffled batches of about so many pieces, each of items of about one length.

        With no `pieces`, batches are as large as suits a pass without gradients.
        """
        pieces = pieces or (8192 if hardware.device().type == "cpu" else 32_768)
        lengths = [len(item.window.left) + len(item.window.right) for item in items]
        batches: list[list[int]] = [[]]
        filled = 0
        for at in sorted(range(len(items)), key=lambda at: lengths[at] + rng.uniform(0, 6)):
            if filled and filled + self.pieces(items[at]) > pieces:
                batches.append([])
                filled = 0
            batches[-1].append(at)
            filled += self.pieces(items[at])
        rng.shuffle(batches)
        return batches

    @torch.no_grad()
    def predict(self, items: Sequence[Item]) -> list[list[float]]:
        """For each item, its fillers' uncalibrated ratings."""
        self.eval()
        encoded = [encode(self.tokenizer, item) for item in items]
        ratings: list[list[float]] = [[] for _ in items]
        for batch in self.batches(encoded, None, random.Random(0)):
            flat = self([encoded[at] for at in batch]).cpu()
            sizes = [len(items[at].fillers) for at in batch]
            for at, own in zip(batch, flat.split(sizes), strict=True):
                ratings[at] = own.tolist()
        return ratings


class AdapterNetwork(Network):
    """Only the adapter's weights are its own."""

    def __init__(self, encoder: Encoder, config: AdapterConfig) -> None:
        super().__init__()
        self.encoder, self.tokenizer = encoder, encoder.tokenizer
        self.adapter = Adapter(encoder.model.config, config, _DROPOUT).to(encoder.model.device)

    def pieces(self, item: Encoded) -> int:
        return len(item.window.left) + len(item.window.right) + _BRANCH_PIECES

    def forward(self, batch: Sequence[Encoded]) -> Tensor:
        trunk = run_trunk(self.encoder, [item.window for item in batch], remember=True)
        ratings: Tensor = self.adapter(self.encoder, trunk, [item.fillers for item in batch])
        return ratings


class CrossEncoder(Network):
    """Reads each filled text whole, and tunes all its weights. Too slow to ship, it teaches."""

    def __init__(self, folder: Path) -> None:
        import transformers

        super().__init__()
        self.model = transformers.AutoModel.from_pretrained(folder, dtype=torch.float32)
        self.model.config.use_cache = False
        tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
        self.tokenizer = loading.pieces_of(self.model, tokenizer)
        width = 2 * self.model.config.hidden_size
        self.head = nn.Sequential(
            nn.LayerNorm(width),
            nn.Dropout(_DROPOUT),
            nn.Linear(width, 256),
            nn.GELU(),
            nn.Linear(256, 1),
        )
        self.to(hardware.device())

    def pieces(self, item: Encoded) -> int:
        return sum(len(item.window.around(filler)) for filler in item.fillers)

    def parameter_groups(self) -> list[dict[str, Any]]:
        """Lower layers learn more slowly, which keeps a large model from diverging."""
        depth = {
            weight: at
            for at, layer in enumerate(_layers(self.model), 1)
            for weight in layer.parameters()
        }
        top = max(depth.values())
        by_rate: dict[float, list[Tensor]] = {_HEAD_RATE: list(self.head.parameters())}
        for weight in self.model.parameters():
            # In quarters of the depth, since each group costs the optimiser a call.
            below = round(4 * (1 - depth.get(weight, 0) / top)) / 4
            by_rate.setdefault(_LOWEST_RATE**below, []).append(weight)
        return [{"params": weights, "rate": rate} for rate, weights in by_rate.items()]

    def forward(self, batch: Sequence[Encoded]) -> Tensor:
        device = self.model.device
        rows = [(item.window, filler) for item in batch for filler in item.fillers]
        ids, real = self.tokenizer.padded([window.around(own) for window, own in rows], device)
        spans = [(len(window.left), len(own)) for window, own in rows]
        start, size = torch.tensor(spans, device=device).T[..., None]
        place = torch.arange(ids.shape[1], device=device) - start
        # The filler, and the filler with its neighbours, as an adapter pools them.
        shares = torch.stack([(place >= 0) & (place < size), (place >= -2) & (place < size + 3)], 1)
        shares = (shares & real[:, None]).float()
        with torch.autocast(device.type, torch.bfloat16, hardware.precision() is torch.bfloat16):
            states = self.model(input_ids=ids, attention_mask=real.long()).last_hidden_state
        pooled = shares @ states.float() / shares.sum(2, keepdim=True)
        ratings: Tensor = self.head(pooled.flatten(1))[:, 0] + MEAN_RATING
        return ratings


def _layers(model: nn.Module) -> list[nn.Module]:
    """From the input up; a decoder's follow its encoder's."""
    return [layer for one in model.modules() if isinstance(one, nn.ModuleList) for layer in one]
