"""The tagger: in one pass, how likely each gap and word of a text is to be unclear, and how."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, groupby
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save
from torch import Tensor, nn

from clozeplaus.errors import ModelError
from clozeplaus.models.transformer.encoder import Encoder
from clozeplaus.models.transformer.tokenizer import WindowTokenizer
from clozeplaus.text.steps import Kind

_QUANTITIES = (Kind.AMOUNT, Kind.TIME, Kind.TEMPERATURE)
# The outputs at a gap: a kind, and whether it is said of the word that starts there.
LABELS = (
    *((kind, False) for kind in (Kind.OBJECT, Kind.NOUN, *_QUANTITIES)),
    *((kind, True) for kind in (Kind.PRONOUN, *_QUANTITIES)),
)
_WIDTH = 192
# A word stays whole through an apostrophe, a hyphen, a slash or a decimal mark.
_WORD = re.compile(r"\w+(?:['’/-]\w+|[.,]\d+)*")
_NEXT_WORD = re.compile(r"\s+\w")
# A long text is read in parts of so many pieces, each with some of the text on either side.
_PART, _MARGIN = 200, 24
# No tag is less likely than this.
_LEAST = 0.1


@dataclass(frozen=True)
class Tag:
    """A gap, or words in a row."""

    kind: Kind
    start: int
    end: int
    probability: float = 1.0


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
        self.labels = nn.Sequential(nn.GELU(), nn.Dropout(0.25), nn.Linear(_WIDTH, len(LABELS)))

    def forward(self, texts: Sequence[GappedText], states: Sequence[Tensor]) -> Tensor:
        """A row for each gap of each text, with a logit for each of `LABELS`."""
        narrow = self.narrow(torch.cat(list(states)).float()).split([len(one) for one in states])
        # All texts in one row, with zeros between them, which is faster than padding them.
        row = torch.cat([nn.functional.pad(one, (0, 0, 0, 2)) for one in narrow])
        starts = accumulate((len(one) + 2 for one in narrow), initial=0)
        gaps = [
            start + at for text, start in zip(texts, starts, strict=False) for at in text.following
        ]
        logits: Tensor = self.labels(self.around(row.T).T[gaps])
        return logits


@torch.no_grad()
def states_of(encoder: Encoder, texts: Sequence[GappedText], depth: int) -> list[Tensor]:
    """For each text, a row for each piece."""
    base = encoder.model.base_model
    ids, is_read = encoder.tokenizer.padded([text.ids for text in texts], encoder.model.device)
    hidden = torch.zeros(ids.shape, device=ids.device).masked_fill(~is_read, -1e9)
    with encoder.lock:
        states = base.embeddings(input_ids=ids)
        for layer in base.encoder.layer[:depth]:
            states = layer(states, attention_mask=hidden[:, None, None])
    return [own[: len(text.ids)] for own, text in zip(states, texts, strict=True)]


def tag(path: Path, encoder: Encoder, text: str, lead_in: str = "") -> list[Tag]:
    """What the tagger in `path` takes to be perhaps unclear, likeliest first."""
    chances: dict[int, list[float]] = {}
    with encoder.lock, torch.no_grad():
        tagger = _load(path, path.stat().st_mtime_ns if path.exists() else 0, encoder.model.device)
        for part in windows(encoder.tokenizer, gapped(encoder.tokenizer, text, lead_in)):
            logits = tagger([part], states_of(encoder, [part], int(tagger.depth)))
            chances |= zip(part.offsets, logits.sigmoid().tolist(), strict=True)
    found = []
    for label, (kind, is_word) in enumerate(LABELS):
        likely = {at: row[label] for at, row in chances.items() if row[label] >= _LEAST}
        if not is_word:
            found += [Tag(kind, at, at, chance) for at, chance in likely.items()]
            continue
        for is_likely, group in groupby(chances, key=lambda at: at in likely):
            words = [word for at in group if is_likely and (word := _WORD.match(text, at))]
            if words:
                chance = max(likely[word.start()] for word in words)
                words = [word for word in words if likely[word.start()] >= chance / 3]
                found.append(Tag(kind, words[0].start(), words[-1].end(), chance))
    return sorted(found, key=lambda one: -one.probability)


def tagger_name(model: str) -> str:
    """The number rises with the labels, so that a tagger of other labels is never read."""
    return f"{model}.tagger-2.safetensors"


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
