"""A pretrained transformer with its tokenizer, loaded on first use onto the chosen device."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch

from clozeplaus.models import resources
from clozeplaus.models.resources import COMPUTE_LOCK, ComputeLock
from clozeplaus.models.transformer import checkpoints, hardware, loading
from clozeplaus.models.transformer.frozen import freeze
from clozeplaus.models.transformer.tokenizer import WindowTokenizer
from clozeplaus.progress import Progress, silent

_SHORTENED = "The text is longer than a model can read, so it read the part around the blank."


@dataclass(frozen=True, eq=False)
class Encoder:
    """Hold `lock` for all work on tensors. `adapters` and `recent` trunks are unloaded with it.

    `size` is that of its weights in bytes. `device_note` says why it is not on the graphics card.
    """

    model: Any
    tokenizer: WindowTokenizer
    dtype: torch.dtype
    folder: Path
    size: int
    device_note: str = ""
    lock: ComputeLock = COMPUTE_LOCK
    adapters: dict[str, Any] = field(default_factory=dict)
    recent: dict[Any, Any] = field(default_factory=dict)

    def notes(self, *, shortened: bool) -> tuple[str, ...]:
        return tuple(filter(None, (_SHORTENED if shortened else "", self.device_note)))


def load_encoder(
    source: str, revision: str = "", progress: Progress = silent, *, causal: bool = False
) -> Encoder:
    """Frozen, in the chosen precision, and on the chosen device unless it does not fit there."""
    folder = checkpoints.locate(source, revision, progress)

    def load() -> Encoder:
        progress(f"Loading {source}", 0, 1)
        encoder = None
        try:
            encoder = _load(source, folder, causal, hardware.note())
        except RuntimeError as error:
            if not hardware.is_out_of_memory(error):
                raise
        # Outside the handler, whose traceback holds the tensors that did reach the card.
        if encoder is None:
            note = (
                f"{source} does not fit in the graphics card's memory, so it runs on the processor."
            )
            with hardware.on_processor():
                encoder = _load(source, folder, causal, note)
        progress(f"Loading {source}", 1, 1)
        return encoder

    conditions = (causal, hardware.device(), hardware.precision())
    key = (folder, checkpoints.revision_of(source, folder), *conditions)
    expected = sum(path.stat().st_size for path in checkpoints.weight_files(folder))
    return resources.resident(key, load, lambda encoder: encoder.size, expected)


def _load(source: str, folder: Path, causal: bool, note: str) -> Encoder:
    if causal:
        model, tokenizer = loading.read_causal(folder)
    else:
        model, tokenizer = loading.read_masked(folder, pinned=source in checkpoints.KNOWN)
    size = sum({one.data_ptr(): one.nbytes for one in model.parameters()}.values())
    freeze(model)
    for module in model.modules():
        if type(module).__name__.endswith(("Linear", "Conv1D")):
            module.register_forward_pre_hook(lambda *_: COMPUTE_LOCK.give_way())
    return Encoder(model, tokenizer, hardware.floats_of(hardware.precision()), folder, size, note)
