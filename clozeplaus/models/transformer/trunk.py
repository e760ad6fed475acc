"""One pass of a stock masked language model over text with a mask in the blank."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from clozeplaus.errors import ModelError
from clozeplaus.models.transformer.bert import Bert
from clozeplaus.models.transformer.bert import LayerKV as LayerKV
from clozeplaus.models.transformer.encoder import Encoder
from clozeplaus.models.transformer.tokenizer import Window


@dataclass(frozen=True)
class Trunk:
    windows: Sequence[Window]
    attention_mask: Tensor
    logits: Tensor
    memory: list[LayerKV]


def run_trunk(encoder: Encoder, windows: Sequence[Window], *, remember: bool = False) -> Trunk:
    """`remember` keeps each layer's keys and values, and needs the BERT or RoBERTa architecture."""
    model, tokenizer = encoder.model, encoder.tokenizer
    if remember and not isinstance(model, Bert):
        raise ModelError(f"{encoder.folder} is not a standard BERT or RoBERTa. Name one that is.")
    blanks = [len(window.left) for window in windows]
    with encoder.lock, torch.no_grad():
        rows = [window.around([tokenizer.mask]) for window in windows]
        ids, real = tokenizer.padded(rows, model.device)
        if remember:
            return Trunk(windows, real, *model(ids, real, blanks, remember=True))
        return Trunk(windows, real, masked_logits(model, ids, real, blanks), [])


def masked_logits(model: Any, ids: Tensor, real: Tensor, places: list[int]) -> Tensor:
    """The logits at one masked place in each row."""
    if hasattr(model, "discriminator_predictions"):
        raise ModelError("ELECTRA's discriminator predicts no words. Use the signal `replaced`.")
    if model.config.model_type == "xlnet":
        return _permuted_logits(model, ids, real, places)
    if isinstance(model, Bert):
        logits: Tensor = model(ids, real, places)[0]
        return logits
    return logits_at(model, ids, real, list(range(len(places))), places)


def logits_at(model: Any, ids: Tensor, real: Tensor, rows: list[int], places: list[int]) -> Tensor:
    """A transformers model's own forward pass, with the vocabulary head at these places only."""
    # While a background pass pauses, other threads' passes go through its hook.
    thread, narrowed = threading.get_ident(), False

    def narrow(_module: Any, _inputs: Any, output: Any) -> None:
        nonlocal narrowed
        if threading.get_ident() == thread:
            output["last_hidden_state"], narrowed = output[0][rows, places][:, None], True

    with model.base_model.register_forward_hook(narrow):
        logits: Tensor = model(input_ids=ids, attention_mask=real.long()).logits
    # Some architectures, such as OPT, go round their base model.
    return (logits[:, 0] if narrowed else logits[rows, places]).float()


def _permuted_logits(model: Any, ids: Tensor, real: Tensor, places: list[int]) -> Tensor:
    """XLNet predicts a position that no other may see. Its positions are relative."""
    at_blank = torch.nn.functional.one_hot(torch.tensor(places), ids.shape[1]).float()
    target = at_blank[:, None].to(ids.device)
    output = model(
        input_ids=ids,
        attention_mask=real.float(),
        perm_mask=target.expand(-1, ids.shape[1], -1),
        target_mapping=target,
        use_mems=False,
    )
    logits: Tensor = output.logits[:, 0]
    return logits
