"""The tagger: in one pass, how likely an editor is to put a word into each gap of a text."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save
from torch import Tensor, nn

from clozeplaus.errors import ModelError
from clozeplaus.items import KINDS
from clozeplaus.models.transformer.encoder import Encoder
from clozeplaus.models.transformer.passage import as_sentence, tidy
from clozeplaus.models.tuned.gaps import GappedText, gapped, windows

# Metonymy is left out: without its filler the sentence is broken, not unclear.
PLACE_KINDS = KINDS[:3]
_WIDTH = 192
_LONGEST_TITLE = 200


@dataclass(frozen=True)
class Mark:
    offset: int
    probability: float
    kind: str


class Tagger(nn.Module):
    """Reads the encoder's states after `depth` layers. A gap is marked from `threshold` up."""

    depth: Tensor
    threshold: Tensor

    def __init__(self, hidden_size: int, depth: int = 0) -> None:
        super().__init__()
        self.register_buffer("depth", torch.tensor(depth))
        self.register_buffer("threshold", torch.tensor(0.0))
        self.narrow = nn.Sequential(
            nn.LayerNorm(hidden_size), nn.Dropout(0.25), nn.Linear(hidden_size, _WIDTH), nn.GELU()
        )
        # An even kernel, so that a gap sees two pieces on each side of it.
        self.around = nn.Conv1d(_WIDTH, _WIDTH, kernel_size=4, padding=2)
        self.classes = nn.Sequential(
            nn.GELU(), nn.Dropout(0.25), nn.Linear(_WIDTH, 1 + len(PLACE_KINDS))
        )

    def forward(self, encoder: Encoder, texts: Sequence[GappedText]) -> Tensor:
        """A row for each gap of each text: the logits of no edit, then of each kind."""
        device = encoder.model.device
        ids, attention_mask = encoder.tokenizer.padded([text.ids for text in texts], device)
        states = _states(encoder, ids, attention_mask, int(self.depth))
        narrow = self.narrow(states) * attention_mask[..., None]
        gaps = self.around(narrow.transpose(1, 2)).transpose(1, 2)
        rows = [row for row, text in enumerate(texts) for _ in text.following]
        logits: Tensor = self.classes(gaps[rows, [at for text in texts for at in text.following]])
        return logits


@torch.no_grad()
def _states(encoder: Encoder, ids: Tensor, attention_mask: Tensor, depth: int) -> Tensor:
    base = encoder.model.base_model
    hidden = torch.zeros(ids.shape, device=ids.device).masked_fill(~attention_mask, -1e9)
    with encoder.lock:
        states: Tensor = base.embeddings(input_ids=ids)
        for layer in base.encoder.layer[:depth]:
            states = layer(states, attention_mask=hidden[:, None, None])
    return states.float()


def tag(path: Path, encoder: Encoder, text: str, title: str) -> list[Mark]:
    """The gaps that reach the threshold of the tagger in `path`, likeliest first."""
    lead_in = title.strip() and as_sentence(tidy(title[:_LONGEST_TITLE]).strip())
    marks = []
    with encoder.lock, torch.no_grad():
        tagger = _load(path, path.stat().st_mtime_ns if path.exists() else 0, encoder.model.device)
        for part in windows(encoder.tokenizer, gapped(encoder.tokenizer, text, lead_in)):
            kinds = tagger(encoder, [part]).softmax(1)[:, 1:].cpu()
            marks += [
                Mark(offset, float(own.sum()), PLACE_KINDS[int(own.argmax())])
                for offset, own in zip(part.offsets, kinds, strict=True)
            ]
        threshold = float(tagger.threshold)
    return sorted(
        (one for one in marks if one.probability >= threshold), key=lambda one: -one.probability
    )


def tagger_name(model: str) -> str:
    return f"{model}.tagger.safetensors"


def tagger_bytes(tagger: Tagger) -> bytes:
    """With its matrices in float16, which halves the file."""
    weights = tagger.state_dict().items()
    return save({name: (one.half() if one.dim() else one).cpu() for name, one in weights})


@lru_cache(maxsize=2)
def _load(path: Path, _changed: int, device: torch.device) -> Tagger:
    try:
        weights = load_file(path)
        with torch.random.fork_rng(devices=[]):
            tagger = Tagger(len(weights["narrow.0.weight"]))
        tagger.load_state_dict(weights, assign=True)
    except (OSError, SafetensorError, KeyError, RuntimeError) as error:
        raise ModelError(f"{path} is missing or damaged. Train the tagger again.") from error
    return tagger.to(device, torch.float32).eval().requires_grad_(False)
