"""Training the tagger, on model-labelled steps and on CLAIRE's items with their blanks closed."""

import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor

from clozeplaus.datasets import claire
from clozeplaus.datasets.edits import edit_of
from clozeplaus.errors import InputError
from clozeplaus.files import write_whole
from clozeplaus.items import Item
from clozeplaus.models import fitted
from clozeplaus.models.table import TUNED, tuned_encoder
from clozeplaus.models.transformer.encoder import Encoder
from clozeplaus.models.tuned.tagger import (
    LABELS,
    GappedText,
    Tag,
    Tagger,
    gapped,
    states_of,
    tagger_bytes,
    tagger_name,
)
from clozeplaus.progress import Progress, silent
from clozeplaus.text.steps import Kind

# An added compound is left out, since nearly any noun could take one, and so is metonymy: without
# its filler the sentence is broken, not unclear.
EDITS = {"implicit reference": Kind.OBJECT, "fused head": Kind.NOUN}
_LABEL = re.compile(r"\{(\w+):(.*?)\}")
# After another sentence, these would be clear.
_SUMS_UP = re.compile(r"(This|Do this)\{")
# CLAIRE's sentences count less: an edit may be optional, and a vague word in them has no label.
_CLAIRE_ITEMS, _CLAIRE_WEIGHT, _LONGEST = 1000, 0.3, 200
# The tagger reads the encoder's middle layer, or this one if that is deeper.
_LEAST_DEPTH = 7
_BATCH = 32
_LEARNING_RATE = 2e-3


@dataclass(frozen=True)
class Example:
    text: str
    places: tuple[Tag, ...]
    lead_in: str = ""
    weight: float = 1.0

    @classmethod
    def of(cls, line: str, lead_in: str = "") -> "Example":
        """In `line`, {kind:words} is an unclear place, with no words for a gap."""
        places = []
        for label in _LABEL.finditer(line):
            start = len(_plain(line[: label.start()]))
            places.append(Tag(Kind[label[1].upper()], start, start + len(label[2])))
        return cls(_plain(line), tuple(places), lead_in)


def train_and_save(name: str, progress: Progress = silent) -> Path:
    """Into the data folder, where it takes the place of the shipped tagger."""
    if name not in TUNED:
        raise InputError(f"Only {' and '.join(TUNED)} have a tagger, not “{name}”.")
    examples = [*_steps(), *_edits([one.item for one in claire.load("train")])]
    tagger = train_tagger(tuned_encoder(name, progress), examples, progress=progress)
    path = fitted.own_folder() / tagger_name(name)
    write_whole(path, tagger_bytes(tagger))
    return path


def train_tagger(
    encoder: Encoder, examples: Sequence[Example], *, epochs: int = 10, progress: Progress = silent
) -> Tagger:
    rng = random.Random(0)
    torch.manual_seed(0)
    config, device = encoder.model.config, encoder.model.device
    depth = min(max(config.num_hidden_layers // 2, _LEAST_DEPTH), config.num_hidden_layers)
    examples = sorted(examples, key=lambda one: len(one.lead_in + one.text))
    texts = [gapped(encoder.tokenizer, one.text, one.lead_in) for one in examples]
    targets = [_targets(*pair).to(device) for pair in zip(examples, texts, strict=True)]
    states: list[Tensor] = []
    for at in range(0, len(texts), _BATCH):
        progress("Reading the steps", at, len(texts))
        states += states_of(encoder, texts[at : at + _BATCH], depth)
    tagger = Tagger(config.hidden_size, depth).to(device)
    optimiser = torch.optim.AdamW(tagger.parameters(), weight_decay=0.05)
    order = [at for _ in range(epochs) for at in rng.sample(range(len(texts)), len(texts))]
    batches = [order[at : at + _BATCH] for at in range(0, len(order), _BATCH)]
    for step, batch in enumerate(batches):
        optimiser.param_groups[0]["lr"] = _LEARNING_RATE * min(step / 30, 1 - step / len(batches))
        logits = tagger([texts[at] for at in batch], [states[at] for at in batch])
        weights = [[examples[at].weight] for at in batch for _ in texts[at].offsets]
        loss = torch.nn.functional.binary_cross_entropy_with_logits(
            logits,
            torch.cat([targets[at] for at in batch]),
            logits.new_tensor(weights),
            reduction="sum",
        )
        optimiser.zero_grad()
        torch.autograd.backward(loss)
        optimiser.step()
        progress("Training the tagger", step + 1, len(batches))
    return tagger.eval().requires_grad_(False)


def _plain(line: str) -> str:
    return _LABEL.sub(r"\2", line)


def _steps() -> Iterator[Example]:
    """Some follow another step, as they would in an article."""
    lines = Path(__file__).with_name("unclear_steps.txt").read_text("utf-8").splitlines()
    lines = [line for line in lines if not line.startswith("#")]
    for at, line in enumerate(lines):
        follows = at % 4 == 3 and not _SUMS_UP.match(line)
        yield Example.of(line, _plain(lines[at // 4]) if follows else "")


def _edits(items: Sequence[Item]) -> Iterator[Example]:
    """Sentences before their edit, and every third after it too."""
    items = [one for one in items if one.kind in EDITS and len(one.sentence) < _LONGEST]
    for at, item in enumerate(random.Random(0).sample(items, min(_CLAIRE_ITEMS, len(items)))):
        edit = edit_of(item, with_marker=False)
        place = Tag(EDITS[item.kind], edit.gap, edit.gap)
        yield Example(edit.before, (place,), weight=_CLAIRE_WEIGHT)
        if at % 3 == 0:
            yield Example(edit.after, (), weight=_CLAIRE_WEIGHT)


def _targets(example: Example, text: GappedText) -> Tensor:
    targets = torch.zeros(len(text.offsets), len(LABELS))
    for place in example.places:
        rows = [row for row, at in enumerate(text.offsets) if at >= place.start]
        words = [row for row in rows if text.offsets[row] < place.end]
        targets[words or rows[:1], LABELS.index((place.kind, place.start < place.end))] = 1
    return targets
