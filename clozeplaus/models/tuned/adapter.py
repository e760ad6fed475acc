"""The trained part of a tuned model: low-rank updates on branch pieces, and a scoring network.

Low-rank updates follow Hu et al. 2021 (LoRA). The trunk is never changed, so it needs no gradient
and stays the stock masked language model.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from clozeplaus.models.transformer.encoder import Encoder
from clozeplaus.models.transformer.tokenizer import Window
from clozeplaus.models.transformer.trunk import LayerKV, Trunk
from clozeplaus.models.tuned.branches import (
    EVIDENCE,
    Branches,
    ItemFillers,
    build_branches,
    evidence,
)

# Trained adapters depend on both constants: changing one changes every stored model's scores.
# LoRA's alpha over its rank, by which each update is multiplied.
_UPDATE_SCALE = 2.0
# The mean rating in CLAIRE's train split, which an untrained adapter predicts.
MEAN_RATING = 3.3
PROJECTIONS = ("query", "key", "value")


@dataclass(frozen=True)
class AdapterConfig:
    """`layers` counts adapted layers from the top; `before` and `after` size the branch."""

    layers: int
    rank: int = 8
    before: int = 2
    after: int = 3


class _LowRank(nn.Module):
    def __init__(self, inputs: int, outputs: int, rank: int) -> None:
        super().__init__()
        self.down = nn.Parameter(torch.empty(inputs, rank).uniform_(-1, 1) / inputs**0.5)
        self.up = nn.Parameter(torch.zeros(rank, outputs))

    def forward(self, inputs: Tensor, frozen: Tensor) -> Tensor:
        low = inputs @ self.down.to(inputs.dtype)
        return torch.addmm(frozen, low, self.up.to(inputs.dtype), alpha=_UPDATE_SCALE)


class BranchLayer(nn.Module):
    """Takes branch pieces through one frozen layer. With rank 0 it has no updates."""

    def __init__(self, config: Any, rank: int, dropout: float) -> None:
        super().__init__()
        width, wide = config.hidden_size, config.intermediate_size
        square = ["query", "key", "value", "attended"]
        sizes = dict.fromkeys(square, (width, width)) | {"up": (width, wide), "down": (wide, width)}
        self.updates = nn.ModuleDict(
            {name: _LowRank(*size, rank) for name, size in sizes.items() if rank}
        )
        self.dropout = nn.Dropout(dropout if rank else 0.0)
        self.heads = config.num_attention_heads

    def forward(
        self,
        layer: Any,
        states: Tensor,
        memory: LayerKV,
        branches: Branches,
        dtype: torch.dtype,
    ) -> Tensor:
        inputs, stock = states.to(dtype), layer.attention.self
        projected = [self._through(name, getattr(stock, name), inputs) for name in PROJECTIONS]
        attended = self.attend(projected, memory, branches).to(dtype)
        attended = self._through("attended", layer.attention.output.dense, attended)
        states = layer.attention.output.LayerNorm(states + self.dropout(attended))
        wide = self._through("up", layer.intermediate.dense, states.to(dtype))
        wide = layer.intermediate.intermediate_act_fn(wide)
        narrow = self._through("down", layer.output.dense, wide)
        result: Tensor = layer.output.LayerNorm(states + self.dropout(narrow))
        return result

    def attend(self, projected: Sequence[Tensor], memory: LayerKV, branches: Branches) -> Tensor:
        """Each piece's attention to the trunk and to its own branch, from its `PROJECTIONS`."""
        items, _, longest, _ = branches.visible.shape
        width = projected[0].shape[1]

        def by_head(flat: Tensor) -> Tensor:
            return flat.view(items, -1, self.heads, width // self.heads).transpose(1, 2)

        def in_grid(packed: Tensor) -> Tensor:
            grid = packed.new_zeros(items * longest, width)
            return by_head(grid.index_copy(0, branches.slots, packed))

        query, keys, values = (in_grid(one.float()) for one in projected)
        mixed = functional.scaled_dot_product_attention(
            query,
            torch.cat([by_head(memory.keys), keys], dim=2),
            torch.cat([by_head(memory.values), values], dim=2),
            attn_mask=branches.visible,
        )
        return mixed.transpose(1, 2).reshape(-1, width).index_select(0, branches.slots)

    def updated(self, name: str, inputs: Tensor, frozen: Tensor) -> Tensor:
        """`frozen`, the stock layer's result for `inputs`, with this layer's low-rank update."""
        return self.updates[name](inputs, frozen) if name in self.updates else frozen

    def _through(self, name: str, frozen: nn.Module, inputs: Tensor) -> Tensor:
        return self.updated(name, inputs, frozen(inputs))


class Adapter(nn.Module):
    def __init__(self, config: Any, shape: AdapterConfig, dropout: float = 0.0) -> None:
        super().__init__()
        self.shape = shape
        first = config.num_hidden_layers - shape.layers
        self.layers = nn.ModuleList(
            BranchLayer(config, shape.rank if index >= first else 0, dropout)
            for index in range(config.num_hidden_layers)
        )
        self.from_states = nn.Sequential(
            nn.Dropout(0.1), nn.Linear(2 * config.hidden_size, 128), nn.GELU(), nn.Linear(128, 1)
        )
        self.from_evidence = nn.Sequential(nn.Linear(EVIDENCE, 32), nn.GELU(), nn.Linear(32, 1))

    def forward(
        self,
        encoder: Encoder,
        trunk: Trunk,
        fillers: Sequence[ItemFillers],
        *,
        with_states: bool = False,
    ) -> Tensor:
        """An uncalibrated rating for every filler of every item, in order.

        `with_states` makes each a row: the rating, then the pooled states that it came from.
        """
        branches = self.branches(trunk.windows, trunk.attention_mask, fillers)
        layers = zip(self.layers, encoder.model.base_model.encoder.layer, trunk.memory, strict=True)
        with encoder.lock:
            states = self.embed(encoder, branches)
            for own, layer, memory in layers:
                states = own(layer, states, memory, branches, encoder.dtype)
            return self.rate(states, branches, evidence(trunk.logits, fillers), with_states)

    def branches(
        self, windows: Sequence[Window], attention_mask: Tensor, fillers: Sequence[ItemFillers]
    ) -> Branches:
        return build_branches(windows, attention_mask, fillers, self.shape.before, self.shape.after)

    def embed(self, encoder: Encoder, branches: Branches) -> Tensor:
        embeddings = encoder.model.base_model.embeddings
        positions = branches.positions + embeddings.padding_idx + 1
        states: Tensor = embeddings(branches.ids, positions)
        return states

    def rate(
        self, states: Tensor, branches: Branches, from_trunk: Tensor, with_states: bool
    ) -> Tensor:
        pooled = torch.cat([branches.filler_mean @ states, branches.branch_mean @ states], dim=1)
        rating: Tensor = self.from_states(pooled) + self.from_evidence(from_trunk) + MEAN_RATING
        return torch.cat([rating, pooled], dim=1) if with_states else rating[:, 0]
