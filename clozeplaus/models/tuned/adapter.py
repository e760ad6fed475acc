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
from clozeplaus.models.transformer.trunk import LayerKV, Trunk
from clozeplaus.models.tuned.branches import EVIDENCE, Branches, ItemFillers, build_branches

_SCALE = 2.0
_MID_SCALE = 3.3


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
        return torch.addmm(frozen, low, self.up.to(inputs.dtype), alpha=_SCALE)


class _BranchLayer(nn.Module):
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
        attended = self._attend(layer.attention.self, states.to(dtype), memory, branches)
        attended = self._through("attended", layer.attention.output.dense, attended)
        states = layer.attention.output.LayerNorm(states + self.dropout(attended))
        wide = self._through("up", layer.intermediate.dense, states.to(dtype))
        wide = layer.intermediate.intermediate_act_fn(wide)
        narrow = self._through("down", layer.output.dense, wide)
        result: Tensor = layer.output.LayerNorm(states + self.dropout(narrow))
        return result

    def _attend(self, stock: Any, states: Tensor, memory: LayerKV, branches: Branches) -> Tensor:
        items, _, longest, _ = branches.visible.shape
        width = states.shape[1]

        def by_head(flat: Tensor) -> Tensor:
            return flat.view(items, -1, self.heads, width // self.heads).transpose(1, 2)

        def own(name: str) -> Tensor:
            packed = self._through(name, getattr(stock, name), states).float()
            grid = packed.new_zeros(items * longest, width)
            return by_head(grid.index_copy(0, branches.slots, packed))

        mixed = functional.scaled_dot_product_attention(
            own("query"),
            torch.cat([by_head(memory.keys), own("key")], dim=2),
            torch.cat([by_head(memory.values), own("value")], dim=2),
            attn_mask=branches.visible,
        )
        flat = mixed.transpose(1, 2).reshape(-1, width)
        return flat.index_select(0, branches.slots).to(states.dtype)

    def _through(self, name: str, frozen: nn.Module, inputs: Tensor) -> Tensor:
        result: Tensor = frozen(inputs)
        return self.updates[name](inputs, result) if name in self.updates else result


class Adapter(nn.Module):
    def __init__(self, config: Any, shape: AdapterConfig, dropout: float = 0.0) -> None:
        super().__init__()
        self.shape = shape
        first = config.num_hidden_layers - shape.layers
        self.layers = nn.ModuleList(
            _BranchLayer(config, shape.rank if index >= first else 0, dropout)
            for index in range(config.num_hidden_layers)
        )
        self.from_states = nn.Sequential(
            nn.Dropout(0.1), nn.Linear(2 * config.hidden_size, 128), nn.GELU(), nn.Linear(128, 1)
        )
        self.from_evidence = nn.Sequential(nn.Linear(EVIDENCE, 32), nn.GELU(), nn.Linear(32, 1))

    def forward(self, encoder: Encoder, trunk: Trunk, fillers: Sequence[ItemFillers]) -> Tensor:
        """An uncalibrated rating for every filler of every item, in order."""
        branches = build_branches(trunk, fillers, self.shape.before, self.shape.after)
        base = encoder.model.base_model
        # RoBERTa numbers its positions from just past the padding id, BERT from 0.
        first_position = getattr(base.embeddings, "padding_idx", -1) + 1
        states = base.embeddings(
            input_ids=branches.ids[None],
            position_ids=branches.positions[None] + first_position,
            token_type_ids=torch.zeros_like(branches.ids)[None],
        )[0]
        layers = zip(self.layers, base.encoder.layer, trunk.memory, strict=True)
        with encoder.lock:
            for own, layer, memory in layers:
                states = own(layer, states, memory, branches, encoder.dtype)
        pooled = torch.cat([branches.filler_mean @ states, branches.branch_mean @ states], dim=1)
        rating: Tensor = self.from_states(pooled) + self.from_evidence(branches.evidence)
        return rating[:, 0] + _MID_SCALE
