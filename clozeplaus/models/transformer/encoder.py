"""A pretrained transformer with its tokenizer, loaded once per process."""

import threading
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch
import transformers

from clozeplaus.errors import ModelError
from clozeplaus.models.transformer import checkpoints, hardware
from clozeplaus.models.transformer.frozen import freeze
from clozeplaus.models.transformer.tokenizer import WindowTokenizer
from clozeplaus.progress import Progress, silent

_MAX_WINDOW = 512


@dataclass(frozen=True, eq=False)
class Encoder:
    """Hold `lock` while calling any layer: a trunk pass puts hooks on the shared model."""

    model: Any
    tokenizer: WindowTokenizer
    dtype: torch.dtype
    lock: threading.Lock = field(default_factory=threading.Lock)


_loaded: dict[tuple[object, ...], Encoder] = {}
_loading = threading.Lock()


def load_encoder(source: str, revision: str = "", progress: Progress = silent) -> Encoder:
    """Frozen, on the chosen device and in the chosen precision."""
    folder = checkpoints.locate(source, revision, progress)
    key = (folder, checkpoints.revision_of(source, folder), hardware.device(), hardware.precision())
    if key not in _loaded:
        # One at a time, which also bounds peak memory.
        with _loading:
            if key not in _loaded:
                progress(f"Loading {source}", 0, 1)
                model, tokenizer = read_checkpoint(folder)
                freeze(model)
                _loaded[key] = Encoder(model, pieces_of(model, tokenizer), hardware.precision())
                progress(f"Loading {source}", 1, 1)
    return _loaded[key]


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
