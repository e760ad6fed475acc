"""The tagger: in one pass, how likely an editor is to put a word into each gap of a text."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save
from torch import Tensor, nn

from clozeplaus.errors import ModelError
from clozeplaus.items import KINDS
from clozeplaus.models.transformer.encoder import Encoder
from clozeplaus.models.transformer.passage import as_sentence, tidy
from clozeplaus.models.transformer.tokenizer import WindowTokenizer

# Metonymy is left out: without its filler the sentence is broken, not unclear.
PLACE_KINDS = KINDS[:3]
_WIDTH = 192
_LONGEST_TITLE = 200
# A word stays whole through an apostrophe, a hyphen, a slash or a decimal mark.
_WORD = re.compile(r"\w+(?:['’/-]\w+|[.,]\d+)*")
_NEXT_WORD = re.compile(r"\s+\w")
# A long text is read in parts of so many pieces, each with some of the text on either side.
_PART, _MARGIN = 200, 24


@dataclass(frozen=True)
class GappedText:
    """`following[i]` indexes the piece in `ids` that comes after the gap at `offsets[i]`."""

    ids: list[int]
    offsets: list[int]
    following: list[int]


def gap_offsets(text: str) -> list[int]:
    """The start of each word after a space, and the end of each word that no word follows."""
    offsets = []
    for word in _WORD.finditer(text):
        if not text[word.start() - 1 : word.start()].strip():
            offsets.append(word.start())
        if not _NEXT_WORD.match(text, word.end()):
            offsets.append(word.end())
    return offsets


def gapped(tokenizer: WindowTokenizer, text: str, lead_in: str = "") -> GappedText:
    """`lead_in` is read before the text, and has no gaps."""
    offsets, following = gap_offsets(text), []
    ids = tokenizer.opening + tokenizer.encode(lead_in)
    for start, end in zip([0, *offsets], [*offsets, len(text)], strict=True):
        following.append(len(ids))
        if part := " ".join(text[start:end].split()):
            spaced = text[start].isspace() or text[start - 1 : start].isspace() or start == 0
            opens = len(ids) == len(tokenizer.opening)
            ids += tokenizer.encode(f" {part}" if spaced and not opens else part)
    return GappedText(ids + tokenizer.closing, offsets, following[1:])


def windows(tokenizer: WindowTokenizer, text: GappedText) -> Iterator[GappedText]:
    """Parts that an encoder can read, which share out the gaps. A text with no gap has none."""
    first, last = len(tokenizer.opening), len(text.ids) - len(tokenizer.closing)
    gaps = zip(text.offsets, text.following, strict=True)
    for part, group in groupby(gaps, key=lambda gap: gap[1] // _PART):
        start, stop = max(part * _PART - _MARGIN, first), min((part + 1) * _PART + _MARGIN, last)
        offsets, following = zip(*group, strict=True)
        ids = tokenizer.opening + text.ids[start:stop] + tokenizer.closing
        yield GappedText(ids, list(offsets), [at - start + first for at in following])


class Tagger(nn.Module):
    """Reads the encoder's states after `depth` layers."""

    depth: Tensor

    def __init__(self, hidden_size: int, depth: int = 0) -> None:
        super().__init__()
        self.register_buffer("depth", torch.tensor(depth))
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


def tag(path: Path, encoder: Encoder, text: str, title: str) -> dict[int, dict[str, float]]:
    """By the offset of each gap, the probability of each kind of edit, by the tagger in `path`."""
    lead_in = title.strip() and as_sentence(tidy(title[:_LONGEST_TITLE]).strip())
    found = {}
    with encoder.lock, torch.no_grad():
        tagger = _load(path, path.stat().st_mtime_ns if path.exists() else 0, encoder.model.device)
        for part in windows(encoder.tokenizer, gapped(encoder.tokenizer, text, lead_in)):
            rows = tagger(encoder, [part]).softmax(1)[:, 1:].tolist()
            for offset, row in zip(part.offsets, rows, strict=True):
                found[offset] = dict(zip(PLACE_KINDS, row, strict=True))
    return found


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
        tagger.load_state_dict({name: weights[name] for name in tagger.state_dict()}, assign=True)
    except (OSError, SafetensorError, KeyError, RuntimeError) as error:
        raise ModelError(f"{path} is missing or damaged. Train the tagger again.") from error
    return tagger.to(device, torch.float32).eval().requires_grad_(False)
