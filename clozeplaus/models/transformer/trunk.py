"""One pass of a stock masked language model over text with a mask in the blank."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from clozeplaus.errors import ModelError
from clozeplaus.models.transformer.encoder import Encoder
from clozeplaus.models.transformer.tokenizer import Window


@dataclass(frozen=True)
class LayerKV:
    """What branches attend to in one layer, each of shape (items, pieces, width)."""

    keys: Tensor
    values: Tensor


@dataclass(frozen=True)
class Trunk:
    windows: Sequence[Window]
    attention_mask: Tensor
    logits: Tensor
    memory: list[LayerKV]


def run_trunk(encoder: Encoder, windows: Sequence[Window], *, remember: bool = False) -> Trunk:
    """Run the model's own forward pass, with the vocabulary head at the blank only.

    `remember` keeps each layer's keys and values, and needs the BERT or RoBERTa architecture.
    """
    model, pieces = encoder.model, encoder.tokenizer
    ids, real = pieces.padded([window.around([pieces.mask]) for window in windows], model.device)
    blanks = [len(window.left) for window in windows]
    if hasattr(model, "discriminator_predictions"):
        raise ModelError("ELECTRA's discriminator predicts no words. Use the signal `replaced`.")
    if model.config.model_type == "xlnet":
        return Trunk(windows, real, _permuted_logits(encoder, ids, real, blanks), [])
    seen: list[Tensor] = []
    # While a background pass pauses, other threads' passes go through its hooks.
    thread = threading.get_ident()

    def keep_blank(_module: Any, _inputs: Any, output: Any) -> None:
        if threading.get_ident() == thread:
            output["last_hidden_state"] = output[0][range(len(blanks)), blanks][:, None]

    def keep_projection(_module: Any, _inputs: Any, output: Tensor) -> None:
        if threading.get_ident() == thread:
            seen.append(output)

    with encoder.lock, torch.no_grad():
        hooks = [model.base_model.register_forward_hook(keep_blank)]
        for layer in model.base_model.encoder.layer if remember else ():
            hooks.append(layer.attention.self.key.register_forward_hook(keep_projection))
            hooks.append(layer.attention.self.value.register_forward_hook(keep_projection))
        try:
            logits = model(input_ids=ids, attention_mask=real.long()).logits[:, 0]
        finally:
            for hook in hooks:
                hook.remove()
    memory = list(map(LayerKV, seen[::2], seen[1::2]))
    return Trunk(windows, real, logits.float(), memory)


def _permuted_logits(encoder: Encoder, ids: Tensor, real: Tensor, blanks: list[int]) -> Tensor:
    """XLNet predicts a position that no other may see. Its positions are relative."""
    at_blank = torch.nn.functional.one_hot(torch.tensor(blanks), ids.shape[1]).float()
    target = at_blank[:, None].to(ids.device)
    with encoder.lock, torch.no_grad():
        output = encoder.model(
            input_ids=ids,
            attention_mask=real.float(),
            perm_mask=target.expand(-1, ids.shape[1], -1),
            target_mapping=target,
            use_mems=False,
        )
    logits: Tensor = output.logits[:, 0]
    return logits
