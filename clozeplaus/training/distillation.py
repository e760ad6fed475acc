"""Distillation (Hinton et al. 2015): teachers, and the unrated items that they label.

The items are blanks in the training text with a masked language model's fillers, as CLAIRE's are.
They and each teacher's labels stay in the data folder, for a second student to use.
"""

import gzip
import json
import math
import random
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch

from clozeplaus.files import write_whole
from clozeplaus.items import BLANK, Context, Item
from clozeplaus.models.transformer.checkpoints import Checkpoint
from clozeplaus.models.transformer.encoder import Encoder, load_encoder
from clozeplaus.models.transformer.trunk import run_trunk
from clozeplaus.models.tuned.adapter import AdapterConfig
from clozeplaus.progress import Progress, silent
from clozeplaus.training import recipes
from clozeplaus.training.augmentation import PLAIN_SENTENCE
from clozeplaus.training.epochs import Corpus
from clozeplaus.training.loop import AdapterNetwork, SavedRun, encode, learn, work_file

_NEW_FILLERS = 5
_CANDIDATES = 120
# Above 1, so that unlikely words, which are the wrong ones, are drawn too.
_TEMPERATURE = 2.5
_BATCH_ITEMS = 128
_FIELDS = ("sentence", "fillers", "title", "section", "previous", "following")
_WORD = re.compile(r"(?<![\w'’-])(?:[A-Za-z]{3,}|\d+)(?![\w'’-])")
_AFTER_DETERMINER = re.compile(r"\b(?:[Tt]he|[Yy]our|[Aa]|[Tt]h[ie]se?|[Ss]ome) (?=([a-z]{3,})\b)")


class Distillation:
    """The teachers are adapters of a high rank that differ in their seed."""

    def __init__(self, backbone: Checkpoint, corpus: Corpus, progress: Progress = silent) -> None:
        self._encoder = load_encoder(backbone.name, backbone.revision, progress)
        self._corpus, self._progress = corpus, progress
        items = [*corpus.rated, *(one.item for one in (*corpus.comve, *corpus.near_misses))]
        self._identity = (backbone, [(*_fields(item), item.gold) for item in items])

    def distilled(self, teachers: int) -> list[Item]:
        """The unrated items, with the mean of so many teachers' ratings as `gold`."""
        items = self._items()
        labels = [self._labels(number, items) for number in range(teachers)]
        return [
            replace(item, gold=tuple(np.mean(own, axis=0).tolist()))
            for item, *own in zip(items, *labels, strict=True)
        ]

    def _items(self) -> list[Item]:
        def make() -> list[list[Any]]:
            self._progress("Proposing fillers", 0, 1)
            return [_fields(item) for item in unrated_items(self._encoder, self._corpus, seed=0)]

        rows = _kept(work_file("unrated", self._identity, ".json.gz"), make)
        return [Item(sentence, tuple(fillers), *context) for sentence, fillers, *context in rows]

    def _labels(self, number: int, items: Sequence[Item]) -> list[list[float]]:
        recipe = replace(recipes.ADAPTER, seed=2 * number + 1)
        identity = (self._identity, recipe)
        run = SavedRun("teacher", identity)

        def make() -> list[list[float]]:
            layers, label = (
                self._encoder.model.config.num_hidden_layers,
                f"Training teacher {number + 1}",
            )
            torch.manual_seed(recipe.seed)
            network = AdapterNetwork(self._encoder, AdapterConfig(layers, recipes.TEACHER_RANK))
            learn(network, self._corpus, recipe, run, self._progress, label)
            return [[round(one, 2) for one in own] for own in network.predict(items)]

        labels = _kept(work_file("labels", identity, ".json.gz"), make)
        run.discard()
        return labels


def _fields(item: Item) -> list[Any]:
    return [getattr(item, name) for name in _FIELDS]


def _kept(path: Path, make: Callable[[], list[list[Any]]]) -> list[list[Any]]:
    if not path.exists():
        write_whole(path, gzip.compress(json.dumps(make()).encode(), compresslevel=6))
    rows: list[list[Any]] = json.loads(gzip.decompress(path.read_bytes()))
    return rows


@dataclass(frozen=True)
class _Slot:
    """An item that is to get more fillers, each made of `prefix` and one proposed word."""

    item: Item
    prefix: str = ""
    nouns_only: bool = True


def unrated_items(encoder: Encoder, corpus: Corpus, seed: int) -> list[Item]:
    rng = random.Random(seed)
    nouns = {filler.split()[-1].lower() for item in corpus.rated for filler in item.fillers}
    slots = [slot for item in corpus.rated for slot in _like_rated(item, nouns, rng)]
    for contrast in corpus.near_misses:
        item = replace(contrast.item, kind="")
        slots.append(_same_blank(item, rng, nouns_only=False))
        for _ in range(2):
            slots += _any_word(item, item.filled(rng.choice(item.fillers[: contrast.right])), rng)
    for contrast in corpus.comve:
        slots += _any_word(contrast.item, contrast.item.filled(contrast.item.fillers[0]), rng)
    return _with_proposals(encoder, slots, nouns, rng)


def _like_rated(item: Item, nouns: set[str], rng: random.Random) -> Iterator[_Slot]:
    """The item's own blank, and blanks of CLAIRE's kinds in the sentences around it."""
    item = replace(item, id="", kind="", gold=())
    yield from (_same_blank(item, rng, nouns_only=True) for _ in range(2))
    text = f"{item.previous} {item.filled(rng.choice(item.fillers))} {item.following}"
    for found in PLAIN_SENTENCE.finditer(text):
        sentence = found[0]
        around = replace(item, previous=text[: found.start()], following=text[found.end() :])
        if rng.random() < 0.4:
            yield from _any_word(item.within(Context.SENTENCE), sentence, rng)
        phrases = [one for one in _AFTER_DETERMINER.finditer(sentence) if one[1] in nouns]
        for phrase in rng.sample(phrases, min(len(phrases), 2)):
            (start, noun), end = phrase.span(), phrase.end(1)
            left, gap, right, prefix, written = rng.choice(
                [
                    (start, BLANK, end, phrase[0], (sentence[start:end],)),  # implicit reference
                    (noun, BLANK, end, "", (phrase[1],)),  # fused head
                    (noun, f"{BLANK} ", noun, "", ()),  # added compound
                    (noun, f"{BLANK} of the ", noun, "", ()),  # metonymy
                ]
            )
            blanked = sentence[:left] + gap + sentence[right:]
            yield _Slot(replace(around, sentence=blanked, fillers=written), prefix)


def _same_blank(item: Item, rng: random.Random, *, nouns_only: bool) -> _Slot:
    kept = rng.choice(item.fillers)
    determiner = _AFTER_DETERMINER.match(kept)
    return _Slot(replace(item, fillers=(kept,)), determiner[0] if determiner else "", nouns_only)


def _any_word(item: Item, sentence: str, rng: random.Random) -> list[_Slot]:
    """One word of `sentence` blanked, with long words and numbers more often than others."""
    words = list(_WORD.finditer(sentence))
    if not words:
        return []
    word = max(rng.choices(words, k=2), key=lambda one: 9 if one[0].isdigit() else len(one[0]))
    blanked = sentence[: word.start()] + BLANK + sentence[word.end() :]
    return [_Slot(replace(item, sentence=blanked, fillers=(word[0],)), nouns_only=False)]


@torch.no_grad()
def _with_proposals(
    encoder: Encoder, slots: Sequence[_Slot], nouns: set[str], rng: random.Random
) -> list[Item]:
    tokenizer = encoder.tokenizer
    words = [tokenizer.decode([piece]).strip() for piece in range(tokenizer.size)]
    is_word = [
        bool(_WORD.fullmatch(word)) and len(tokenizer.encode(f" {word}")) == 1 for word in words
    ]
    masked = [replace(one.item, sentence=one.item.filled(one.prefix + BLANK)) for one in slots]
    encoded = [encode(tokenizer, item) for item in masked]
    items = [slot.item for slot in slots]
    order = sorted(range(len(slots)), key=lambda at: len(encoded[at].window.around([])))
    for start in range(0, len(order), _BATCH_ITEMS):
        batch = order[start : start + _BATCH_ITEMS]
        logits = run_trunk(encoder, [encoded[at].window for at in batch]).logits[:, : len(words)]
        best = logits.topk(min(_CANDIDATES, len(words)))
        for at, values, pieces in zip(
            batch, best.values.tolist(), best.indices.tolist(), strict=True
        ):
            slot = slots[at]
            # Sorting by logit plus Gumbel noise draws without replacement.
            drawn = sorted(
                (-value / _TEMPERATURE + _minus_gumbel(rng), slot.prefix + words[piece])
                for value, piece in zip(values, pieces, strict=True)
                if is_word[piece] and (not slot.nouns_only or words[piece].lower() in nouns)
            )
            fillers: dict[str, str] = {}
            for filler in [*slot.item.fillers, *(one for _, one in drawn)]:
                fillers.setdefault(filler.lower(), filler)
            items[at] = replace(slot.item, fillers=tuple(fillers.values())[: _NEW_FILLERS + 1])
    return [item for item in items if item.fillers]


def _minus_gumbel(rng: random.Random) -> float:
    return math.log(rng.expovariate(1) or 1e-300)
