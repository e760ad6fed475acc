"""One item's trunk and branches in a single pass, which gives what the two passes give.

For one item, much of a pass's time goes into reading the weights from memory. Here the trunk's and
the branches' pieces go through each frozen weight together, so it is read once.
"""

from typing import Any

import torch
from torch import Tensor

from clozeplaus.models.transformer.bert import LayerKV
from clozeplaus.models.transformer.encoder import Encoder
from clozeplaus.models.transformer.tokenizer import Window
from clozeplaus.models.transformer.trunk import Trunk
from clozeplaus.models.tuned.adapter import PROJECTIONS, Adapter
from clozeplaus.models.tuned.branches import Branches, ItemFillers, evidence


@torch.no_grad()
def fused_pass(
    encoder: Encoder,
    adapter: Adapter,
    window: Window,
    fillers: ItemFillers,
    *,
    with_states: bool = False,
) -> tuple[Trunk, Tensor]:
    """The trunk, and what `Adapter.forward` gives."""
    model, base = encoder.model, encoder.model.base_model
    ids, real = encoder.tokenizer.padded([window.around([encoder.tokenizer.mask])], model.device)
    branches = adapter.branches([window], real, [fillers])
    # The trunk's pieces come first, then the branches'.
    states = torch.cat([base.embeddings(ids)[0], adapter.embed(encoder, branches)])
    memory = []
    for own, layer in zip(adapter.layers, base.encoder.layer, strict=True):
        # Of the last layer's trunk, only the blank's state is used.
        only = len(window.left) if layer is base.encoder.layer[-1] else None
        states, kept = _layer(own, layer, states, branches, encoder.dtype, only)
        memory.append(kept)
    logits = model.predict(states[:1])
    ratings = adapter.rate(states[1:], branches, evidence(logits, [fillers]), with_states)
    return Trunk([window], real, logits, memory), ratings


def _layer(
    own: Any, layer: Any, states: Tensor, branches: Branches, dtype: torch.dtype, only: int | None
) -> tuple[Tensor, LayerKV]:
    count = len(branches.ids)

    def through(name: str, frozen: Any, inputs: Tensor) -> Tensor:
        inputs = inputs.to(dtype)
        result: Tensor = frozen(inputs)
        if name in own.updates:
            result[-count:] = own.updated(name, inputs[-count:], result[-count:])
        return result

    projected = [through(name, getattr(layer.attention.self, name), states) for name in PROJECTIONS]
    query, keys, values = (one[None, :-count].float() for one in projected)
    memory = LayerKV(keys, values)
    if only is not None:
        query, states = query[:, [only]], torch.cat([states[[only]], states[-count:]])
    in_branches = own.attend([one[-count:] for one in projected], memory, branches)
    mixed = torch.cat([layer.attend(query, memory, None)[0], in_branches])
    attended = through("attended", layer.attention.output.dense, mixed)
    states = layer.attention.output.LayerNorm(states + attended)
    wide = layer.intermediate.intermediate_act_fn(through("up", layer.intermediate.dense, states))
    return layer.output.LayerNorm(states + through("down", layer.output.dense, wide)), memory
