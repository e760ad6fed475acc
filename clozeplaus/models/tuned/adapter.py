"""The trained part of a tuned model: low-rank updates on branch pieces, and a scoring network.

Each filler is a short branch of pieces that reads the trunk and no other filler. Low-rank updates
follow Hu et al. 2021 (LoRA). The trunk is never changed, so it needs no gradient and stays the
stock masked language model.
"""

import json
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor, nn
from torch.nn import functional

from clozeplaus.errors import ModelError
from clozeplaus.models.transformer import hardware
from clozeplaus.models.transformer.bert import LayerKV
from clozeplaus.models.transformer.encoder import Encoder
from clozeplaus.models.transformer.tokenizer import Window
from clozeplaus.models.transformer.trunk import Trunk

# Trained adapters depend on both constants: changing one changes every stored model's scores.
# LoRA's alpha over its rank, by which each update is multiplied.
_UPDATE_SCALE = 2.0
# The mean rating in CLAIRE's train split, which an untrained adapter predicts.
MEAN_RATING = 3.3
_EVIDENCE = 5
# oneDNN compiles its products anew for each number of pieces, and is fastest on whole tiles.
_TILE = 16

ItemFillers = Sequence[Sequence[int]]


@dataclass(frozen=True)
class Branches:
    """The branches of a batch, packed end to end so that no layer works on padding."""

    ids: Tensor  # (pieces,)
    positions: Tensor  # (pieces,): as in the filled text, from 0
    slots: Tensor  # (pieces,): where each stands in a flattened (items, longest) grid
    visible: Tensor  # (items, 1, longest, trunk length + longest)
    filler_mean: Tensor  # (fillers, pieces): averages a filler's own pieces
    branch_mean: Tensor  # (fillers, pieces): averages its whole branch


def build_branches(
    windows: Sequence[Window],
    attention_mask: Tensor,
    fillers: Sequence[ItemFillers],
    before: int,
    after: int,
) -> Branches:
    """Lay out each filler between copies of the `before` and `after` pieces next to the blank."""
    ids: list[int] = []
    positions: list[int] = []
    owners: list[int] = []
    inside: list[bool] = []
    sizes: list[int] = []
    in_view = attention_mask.cpu().clone()
    count = 0
    for row, (window, item_fillers) in enumerate(zip(windows, fillers, strict=True)):
        blank, start = len(window.left), len(ids)
        # The opening token stays in the trunk alone: most heads rest their attention on it.
        left, right = window.left[1:][-before:], window.right[:after]
        in_view[row, blank - len(left) : blank] = False
        in_view[row, blank + 1 : blank + 1 + len(right)] = False
        for filler in item_fillers:
            branch = [*left, *filler, *right]
            ids += branch
            positions += range(blank - len(left), blank - len(left) + len(branch))
            owners += [count] * len(branch)
            inside += [False] * len(left) + [True] * len(filler) + [False] * len(right)
            count += 1
        sizes.append(len(ids) - start)

    longest = max(sizes)
    slots = torch.cat([row * longest + torch.arange(size) for row, size in enumerate(sizes)])
    owner = torch.tensor(owners)
    grid = torch.full((len(sizes) * longest,), -1).index_copy(0, slots, owner).view(-1, longest)
    visible = torch.cat(
        [in_view[:, None].expand(-1, longest, -1), grid[:, :, None] == grid[:, None]], dim=2
    )
    device = attention_mask.device
    in_branch = (torch.arange(count, device=device)[:, None] == owner.to(device)).float()
    in_filler = in_branch * torch.tensor(inside, device=device)
    return Branches(
        ids=torch.tensor(ids, device=device),
        positions=torch.tensor(positions, device=device),
        slots=slots.to(device),
        visible=visible[:, None].to(device),
        filler_mean=in_filler / in_filler.sum(1, keepdim=True),
        branch_mean=in_branch / in_branch.sum(1, keepdim=True),
    )


def evidence(logits: Tensor, fillers: Sequence[ItemFillers]) -> Tensor:
    """Log-probabilities of the first and last piece and of the best word, and the length.

    The constants bring each to about the range -1 to 2. Trained adapters depend on them.
    """
    log_p = logits.log_softmax(-1)
    rows = [(row, one[0], one[-1], len(one)) for row, own in enumerate(fillers) for one in own]
    item, first, last, length = torch.tensor(rows, device=log_p.device).unbind(1)
    columns = [
        log_p[item, first] / 5 + 1,
        log_p[item, last] / 5 + 1,
        log_p.amax(1)[item] / 2,
        length.clamp(max=6) / 3,
        (length == 1).float(),
    ]
    return torch.stack(columns, dim=1)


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
        projected = [
            self._through(name, getattr(stock, name), inputs) for name in ("query", "key", "value")
        ]
        mixed = self._attend(projected, memory, branches)
        return self.finish(layer, states, mixed, dtype, self._through)

    def finish(
        self,
        layer: Any,
        states: Tensor,
        mixed: Tensor,
        dtype: torch.dtype,
        through: Callable[[str, nn.Module, Tensor], Tensor],
    ) -> Tensor:
        """The rest of the layer, from what attention has `mixed`."""
        attended = through("attended", layer.attention.output.dense, mixed.to(dtype))
        states = layer.attention.output.LayerNorm(states + self.dropout(attended))
        wide = through("up", layer.intermediate.dense, states.to(dtype))
        narrow = through("down", layer.output.dense, layer.intermediate.intermediate_act_fn(wide))
        result: Tensor = layer.output.LayerNorm(states + self.dropout(narrow))
        return result

    def _attend(self, projected: Sequence[Tensor], memory: LayerKV, branches: Branches) -> Tensor:
        """Each piece's attention to the trunk and to its own branch, from query, key and value."""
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

    def _through(self, name: str, frozen: nn.Module, inputs: Tensor) -> Tensor:
        result: Tensor = frozen(inputs)
        return self.updates[name](inputs, result) if name in self.updates else result

    def on_last(self, count: int, name: str, frozen: nn.Module, inputs: Tensor) -> Tensor:
        """The frozen weight on every piece, and its update on the last `count`, the branches'."""
        result: Tensor = frozen(inputs)
        if name in self.updates:
            update: Any = self.updates[name]
            result[-count:].addmm_(inputs[-count:] @ update.down, update.up, alpha=_UPDATE_SCALE)
        return result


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
        self.from_evidence = nn.Sequential(nn.Linear(_EVIDENCE, 32), nn.GELU(), nn.Linear(32, 1))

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


@torch.no_grad()
def fused_pass(
    encoder: Encoder,
    adapter: Adapter,
    window: Window,
    fillers: ItemFillers,
    *,
    with_states: bool = False,
) -> tuple[Trunk, Tensor]:
    """One item's trunk, and what `Adapter.forward` gives for it, in a single pass.

    For one item, much of a pass's time goes into reading the weights from memory. Here the trunk's
    and the branches' pieces go through each frozen weight together, so it is read once.
    """
    model, base = encoder.model, encoder.model.base_model
    ids, real = encoder.tokenizer.padded([window.around([encoder.tokenizer.mask])], model.device)
    branches = adapter.branches([window], real, [fillers])
    # The trunk's pieces come first, then padding, then the branches'. The trunk sees only itself.
    length, count = ids.shape[1], len(branches.ids)
    padding = -(length + count) % _TILE if hardware.is_coarse_processor() else 0
    trunk = functional.pad(base.embeddings(ids)[0], (0, 0, 0, padding))
    states = torch.cat([trunk, adapter.embed(encoder, branches)])
    visible = real.new_zeros(len(states), len(states))
    visible[:-count, :length] = True
    visible[-count:, :length], visible[-count:, -count:] = branches.visible[0, 0].split(
        [length, count], dim=1
    )
    # Attention in bfloat16 is known to be faster only with AMX.
    attending = encoder.dtype if hardware.has_instructions("amx_bf16") else torch.float32
    mask = visible.to(attending).log()
    memory = []
    for own, layer in zip(adapter.layers, base.encoder.layer, strict=True):
        assert isinstance(own, BranchLayer)
        inputs, stock = states.to(encoder.dtype), layer.attention.self
        keys, values = (
            own.on_last(count, name, getattr(stock, name), inputs)[None]
            for name in ("key", "value")
        )
        memory.append(LayerKV(keys[:, :length], values[:, :length]))
        if layer is base.encoder.layer[-1]:
            # Of the last layer's trunk, only the blank's state is used.
            used = [len(window.left), *range(-count, 0)]
            states, inputs, mask = states[used], inputs[used], mask[used]
        query = own.on_last(count, "query", stock.query, inputs)[None].to(attending)
        mixed = layer.attend(query, LayerKV(keys.to(attending), values.to(attending)), mask)[0]
        states = own.finish(layer, states, mixed, encoder.dtype, partial(own.on_last, count))
    logits = model.predict(states[:1])
    ratings = adapter.rate(states[1:], branches, evidence(logits, [fillers]), with_states)
    return Trunk([window], real, logits, memory), ratings


def adapter_bytes(adapter: Adapter, backbone: str, revision: str) -> bytes:
    """In float16, which halves the file."""
    weights = {name: value.cpu().half() for name, value in adapter.state_dict().items()}
    # One entry, because the order of several would differ from run to run.
    about = {"shape": asdict(adapter.shape), "backbone": backbone, "revision": revision}
    return save(weights, {"clozeplaus": json.dumps(about)})


def load_adapter(path: Path, encoder: Encoder) -> Adapter:
    try:
        with safe_open(path, "pt") as file:
            shape = AdapterConfig(**json.loads(file.metadata()["clozeplaus"])["shape"])
            names = file.keys()
            weights = {name: file.get_tensor(name) for name in names}
        # Its initial numbers are thrown away, and drawing them must not disturb a seeded run.
        with torch.random.fork_rng(devices=[]):
            adapter = Adapter(encoder.model.config, shape)
        adapter.load_state_dict(weights, assign=True)
    except (OSError, SafetensorError, KeyError, TypeError, RuntimeError) as error:
        raise ModelError(f"{path} is missing or damaged. Train the model again.") from error
    adapter.to(encoder.model.device, torch.float32).eval().requires_grad_(False)
    adapter.layers.to(encoder.dtype)
    return adapter
