"""Training the tagger on CLAIRE's items with their blanks closed."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import torch

from clozeplaus.datasets import claire, near_misses
from clozeplaus.datasets.edits import edit_of
from clozeplaus.errors import InputError
from clozeplaus.files import write_whole
from clozeplaus.items import Item
from clozeplaus.models import fitted
from clozeplaus.models.transformer.encoder import Encoder
from clozeplaus.models.transformer.passage import as_sentence, tidy
from clozeplaus.models.tuned.backbones import TUNED, tuned_encoder
from clozeplaus.models.tuned.tagger import (
    PLACE_KINDS,
    GappedText,
    Tagger,
    gapped,
    tagger_bytes,
    tagger_name,
)
from clozeplaus.progress import Progress, silent

# The tagger reads the encoder's middle layer, or this one if that is deeper. Chosen on dev.
_LEAST_DEPTH = 7
_BATCH = 32
_LEARNING_RATE = 1.5e-3
_MOST_CHARACTERS = 900


@dataclass(frozen=True)
class _Tagged:
    """For each gap, 0 or the number of the kind of edit that was made there."""

    text: GappedText
    classes: list[int]


def train_and_save(name: str, progress: Progress = silent) -> Path:
    """Into the data folder, where it takes the place of the shipped tagger."""
    if name not in TUNED:
        raise InputError(f"Only {' and '.join(TUNED)} have a tagger, not “{name}”.")
    rated = [one.item for one in claire.load("train")]
    clear = [one.item.filled(one.item.fillers[0]) for one in near_misses.load("train")]
    tagger = train_tagger(tuned_encoder(name, progress), rated, clear, progress=progress)
    path = fitted.own_folder() / tagger_name(name)
    write_whole(path, tagger_bytes(tagger))
    return path


def train_tagger(
    encoder: Encoder,
    rated: Sequence[Item],
    clear: Sequence[str],
    *,
    epochs: int = 6,
    progress: Progress = silent,
) -> Tagger:
    """`clear` are sentences that need no edit."""
    rng = random.Random(0)
    torch.manual_seed(0)
    items = [
        one for one in rated if one.kind in PLACE_KINDS and len(one.sentence) < _MOST_CHARACTERS
    ]
    config, device = encoder.model.config, encoder.model.device
    layers = config.num_hidden_layers
    tagger = Tagger(config.hidden_size, min(max(layers // 2, _LEAST_DEPTH), layers)).to(device)
    optimiser = torch.optim.AdamW(tagger.parameters(), weight_decay=0.05)
    batches = [batch for _ in range(epochs) for batch in _epoch(encoder, items, clear, rng)]
    for step, batch in enumerate(batches):
        optimiser.param_groups[0]["lr"] = _LEARNING_RATE * min(step / 30, 1 - step / len(batches))
        classes = torch.tensor([one for text in batch for one in text.classes], device=device)
        logits = tagger(encoder, [one.text for one in batch])
        optimiser.zero_grad()
        torch.autograd.backward(torch.nn.functional.cross_entropy(logits, classes))
        optimiser.step()
        progress("Training the tagger", step + 1, len(batches))
    return tagger.eval().requires_grad_(False)


def _epoch(
    encoder: Encoder, items: Sequence[Item], clear: Sequence[str], rng: random.Random
) -> list[list[_Tagged]]:
    texts = [_tagged(encoder, item, rng, edited=False) for item in items]
    texts += [_tagged(encoder, item, rng, edited=True) for item in items if rng.random() < 0.6]
    for sentence in rng.sample(clear, min(len(clear), len(items) // 3)):
        text = gapped(encoder.tokenizer, sentence)
        texts.append(_Tagged(text, [0] * len(text.offsets)))
    texts.sort(key=lambda one: len(one.text.ids) + rng.uniform(0, 30))
    batches = [texts[at : at + _BATCH] for at in range(0, len(texts), _BATCH)]
    rng.shuffle(batches)
    return batches


def _tagged(encoder: Encoder, item: Item, rng: random.Random, *, edited: bool) -> _Tagged:
    """With or without title and neighbours, so that a sentence's position gives nothing away."""

    def sometimes(text: str) -> str:
        return tidy(text).strip() if rng.random() < 0.35 and len(text) < 400 else ""

    edit = edit_of(item, with_marker=rng.random() < 0.3)
    previous = f"{sometimes(item.previous)} ".lstrip()
    whole = (
        f"{previous}{edit.after if edited else edit.before} {sometimes(item.following)}".rstrip()
    )
    title = sometimes(item.title)
    text = gapped(encoder.tokenizer, whole, title and as_sentence(title))
    kind = 0 if edited else 1 + PLACE_KINDS.index(item.kind)
    return _Tagged(text, [kind * (at == len(previous) + edit.gap) for at in text.offsets])
