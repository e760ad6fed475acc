"""A checkpoint's folder read into a model and a tokenizer, in float32 on the processor."""

import json
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from tokenizers import Tokenizer

from clozeplaus.errors import ModelError
from clozeplaus.models.transformer import bert
from clozeplaus.models.transformer.tokenizer import SpecialPieces, WindowTokenizer

_MAX_WINDOW = 512
_MAX_CAUSAL_WINDOW = 2048


def read_masked(folder: Path, *, pinned: bool) -> tuple[Any, WindowTokenizer]:
    """A masked language model, ELECTRA or XLNet.

    The `pinned` checkpoints are read without transformers: tests show that to give the same.
    """
    if pinned and (found := _read_directly(folder)):
        return found
    model, tokenizer = read_checkpoint(folder)
    if bert.is_supported(model.config):
        model = bert.Bert(model.config, model.state_dict())
    return model, pieces_of(model, tokenizer)


def read_causal(folder: Path) -> tuple[Any, WindowTokenizer]:
    model, tokenizer = read_checkpoint(folder, causal=True)
    model.config.use_cache = False
    positions = getattr(model.config, "max_position_embeddings", None) or _MAX_CAUSAL_WINDOW
    window = min(positions, _MAX_CAUSAL_WINDOW)
    return model, WindowTokenizer(tokenizer.backend_tokenizer, _special(tokenizer), window)


def read_checkpoint(folder: Path, *, causal: bool = False) -> tuple[Any, Any]:
    """The stock model, with the head that it was pretrained with, and its tokenizer."""
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        config = transformers.AutoConfig.from_pretrained(folder, trust_remote_code=False)
        model, report = _loader(config, causal).from_pretrained(
            folder, dtype=torch.float32, output_loading_info=True, trust_remote_code=False
        )
        tokenizer = transformers.AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
    except ModelError:
        raise
    except Exception as error:
        if "trust_remote_code" in str(error):
            raise ModelError(
                f"{folder} needs code of its own, which clozeplaus never runs. Name another model."
            ) from error
        kind = "causal language model" if causal else "masked language model, ELECTRA or XLNet"
        raise ModelError(
            f"Cannot load {folder}: {str(error).partition(chr(10))[0]} "
            f"It must be a {kind}; if it is, download it again."
        ) from error
    if report["missing_keys"]:
        raise ModelError(
            f"{folder} lacks pretrained weights such as {min(report['missing_keys'])}, so its "
            "answers would be random. Name a checkpoint that has its language-model head."
        )
    return model, tokenizer


def pieces_of(model: Any, tokenizer: Any) -> WindowTokenizer:
    """With its own copy of the tokenizer, which the caller may go on using."""
    own = Tokenizer.from_str(tokenizer.backend_tokenizer.to_str())
    return WindowTokenizer(own, _special(tokenizer), _window(model.config))


def _loader(config: Any, causal: bool) -> Any:
    import transformers

    is_masked = type(config) in transformers.MODEL_FOR_MASKED_LM_MAPPING
    reads_ahead = config.model_type == "xlnet" or (
        is_masked and not getattr(config, "is_decoder", False)
    )
    if causal and reads_ahead:
        # transformers would load it, and let it see the words that it is to predict.
        raise ModelError(
            f"It is a {config.model_type} model, which does not read from left to right. "
            "Use `pll:` with a masked model, or name a causal one such as openai-community/gpt2."
        )
    if causal:
        return transformers.AutoModelForCausalLM
    if config.model_type == "xlnet":
        return transformers.XLNetLMHeadModel
    if "ElectraForPreTraining" in (config.architectures or ()):
        return transformers.ElectraForPreTraining
    if not is_masked and type(config) in transformers.MODEL_FOR_CAUSAL_LM_MAPPING:
        raise ModelError(
            f"It is a {config.model_type} model, which has no mask. Use `surprisal:` or `logprob:` "
            "with it, or name a masked one such as FacebookAI/roberta-base."
        )
    return transformers.AutoModelForMaskedLM


def _read_directly(folder: Path) -> tuple[bert.Bert, WindowTokenizer] | None:
    """None if the files are not as expected; transformers then reads them or names the fault."""
    try:
        config = SimpleNamespace(**json.loads((folder / "config.json").read_bytes()))
        if not bert.is_supported(config):
            return None
        text = (folder / "tokenizer.json").read_text("utf-8")
        added = {one["content"]: one["id"] for one in json.loads(text)["added_tokens"]}
        names = "[MASK] [PAD] [UNK]" if config.model_type == "bert" else "<mask> <pad> <unk>"
        mask, pad, unknown = (added[name] for name in names.split())
        model = bert.Bert(config, load_file(folder / "model.safetensors"))
    except (OSError, ValueError, KeyError, AttributeError, SafetensorError):
        return None
    special = SpecialPieces(mask, pad, unknown, None, frozenset(added.values()))
    return model, WindowTokenizer(Tokenizer.from_str(text), special, _window(config))


def _special(tokenizer: Any) -> SpecialPieces:
    pad = tokenizer.pad_token_id or 0
    # A causal model with no start token was trained on texts that follow an end token.
    start = tokenizer.eos_token_id if tokenizer.bos_token_id is None else tokenizer.bos_token_id
    unknown = tokenizer.unk_token_id or pad
    return SpecialPieces(
        tokenizer.mask_token_id, pad, unknown, start, frozenset(tokenizer.all_special_ids)
    )


def _window(config: Any) -> int:
    # XLNet has no limit and says -1. RoBERTa's first two positions are never used.
    positions: int = config.max_position_embeddings
    return min(_MAX_WINDOW, positions - 2) if positions > 0 else _MAX_WINDOW
