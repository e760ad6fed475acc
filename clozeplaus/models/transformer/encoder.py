"""A pretrained transformer with its tokenizer, loaded on first use."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch
import transformers

from clozeplaus.errors import ModelError
from clozeplaus.models import memory
from clozeplaus.models.compute_lock import COMPUTE_LOCK, ComputeLock
from clozeplaus.models.transformer import checkpoints, hardware
from clozeplaus.models.transformer.frozen import freeze
from clozeplaus.models.transformer.tokenizer import WindowTokenizer
from clozeplaus.progress import Progress, silent

_MAX_WINDOW = 512
SHORTENED = "The text is longer than a model can read, so it read the part around the blank."


@dataclass(frozen=True, eq=False)
class Encoder:
    """Hold `lock` for all work on tensors. `adapters` and `recent` trunks are unloaded with it."""

    model: Any
    tokenizer: WindowTokenizer
    dtype: torch.dtype
    folder: Path
    size: int
    lock: ComputeLock = COMPUTE_LOCK
    adapters: dict[str, Any] = field(default_factory=dict)
    recent: dict[Any, Any] = field(default_factory=dict)

    def notes(self, *, shortened: bool) -> tuple[str, ...]:
        return (SHORTENED,) if shortened else ()


def load_encoder(source: str, revision: str = "", progress: Progress = silent) -> Encoder:
    """Frozen, on the chosen device and in the chosen precision."""
    folder = checkpoints.locate(source, revision, progress)
    key = (folder, checkpoints.revision_of(source, folder), hardware.device(), hardware.precision())

    def load() -> Encoder:
        progress(f"Loading {source}", 0, 1)
        model, tokenizer = read_checkpoint(folder)
        size = sum(weight.nbytes for weight in model.parameters())
        freeze(model)
        for module in model.modules():
            if "Linear" in type(module).__name__:
                module.register_forward_pre_hook(lambda *_: COMPUTE_LOCK.give_way())
        progress(f"Loading {source}", 1, 1)
        return Encoder(model, pieces_of(model, tokenizer), hardware.precision(), folder, size)

    return memory.resident(key, load, lambda encoder: encoder.size)


def read_checkpoint(folder: Path) -> tuple[Any, Any]:
    """The stock model in float32, with the head that it was pretrained with, and its tokenizer."""
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        config = transformers.AutoConfig.from_pretrained(folder)
        loader = transformers.AutoModelForMaskedLM
        if config.model_type == "xlnet":
            loader = transformers.XLNetLMHeadModel
        elif "ElectraForPreTraining" in (config.architectures or ()):
            loader = transformers.ElectraForPreTraining
        model, report = loader.from_pretrained(
            folder, dtype=torch.float32, output_loading_info=True
        )
        tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    except Exception as error:
        raise ModelError(
            f"Cannot load {folder}: {str(error).partition(chr(10))[0]} "
            "It must be a masked language model, ELECTRA or XLNet; if it is, download it again."
        ) from error
    if report["missing_keys"]:
        raise ModelError(
            f"{folder} lacks pretrained weights such as {min(report['missing_keys'])}, so its "
            "answers would be random. Name a checkpoint that has its language-model head."
        )
    return model, tokenizer


def pieces_of(model: Any, tokenizer: Any) -> WindowTokenizer:
    # XLNet has no limit and says -1. RoBERTa's first two positions are never used.
    positions = model.config.max_position_embeddings
    return WindowTokenizer(
        tokenizer, min(_MAX_WINDOW, positions - 2) if positions > 0 else _MAX_WINDOW
    )
