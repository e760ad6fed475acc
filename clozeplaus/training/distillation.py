"""Teachers, and the labels that they give unrated items (Hinton et al. 2015).

The items and each teacher's labels stay in the data folder, for a second student to use.
"""

import gzip
import json
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import torch

from clozeplaus.files import write_whole
from clozeplaus.items import Item
from clozeplaus.models.transformer.checkpoints import Checkpoint
from clozeplaus.models.transformer.encoder import Encoder, load_encoder
from clozeplaus.models.tuned.adapter import AdapterConfig
from clozeplaus.progress import Progress, silent
from clozeplaus.training import recipes
from clozeplaus.training.epochs import Corpus
from clozeplaus.training.learner import learn
from clozeplaus.training.networks import AdapterNetwork, predict
from clozeplaus.training.resume import SavedRun, work_file
from clozeplaus.training.unrated import unrated_items

_FIELDS = ("sentence", "fillers", "title", "section", "previous", "following")


class Teachers:
    """Adapters of a high rank that differ in their seed. Their mean is better than any one."""

    def __init__(self, backbone: Checkpoint, corpus: Corpus, progress: Progress = silent) -> None:
        self._backbone, self._corpus, self._progress = backbone, corpus, progress
        items = [*corpus.rated, *(one.item for one in (*corpus.comve, *corpus.near_misses))]
        self._identity = (backbone, [(*_fields(item), item.gold) for item in items])

    def distilled(self, count: int) -> list[Item]:
        """The unrated items, with the mean prediction of so many teachers as `gold`."""
        labels = zip(*(self.labels(number) for number in range(count)), strict=True)
        return [
            replace(item, gold=tuple(np.mean(own, axis=0).tolist()))
            for item, own in zip(self.items(), labels, strict=True)
        ]

    def items(self) -> list[Item]:
        def make() -> list[list[Any]]:
            self._progress("Proposing fillers", 0, 1)
            return [_fields(item) for item in unrated_items(self._encoder(), self._corpus, seed=0)]

        rows = _kept(work_file("unrated", self._identity, ".json.gz"), make)
        return [Item(sentence, tuple(fillers), *context) for sentence, fillers, *context in rows]

    def labels(self, number: int) -> list[list[float]]:
        recipe = replace(recipes.ADAPTER, seed=2 * number + 1)
        identity = (self._identity, recipe)
        run = SavedRun("teacher", identity)

        def make() -> list[list[float]]:
            encoder, label = self._encoder(), f"Training teacher {number + 1}"
            config = AdapterConfig(encoder.model.config.num_hidden_layers, recipes.TEACHER_RANK)
            torch.manual_seed(recipe.seed)
            network = AdapterNetwork(encoder, config)
            learn(network, self._corpus, recipe, run, self._progress, label)
            return [[round(one, 2) for one in own] for own in predict(network, self.items())]

        labels = _kept(work_file("labels", identity, ".json.gz"), make)
        run.discard()
        return labels

    def _encoder(self) -> Encoder:
        return load_encoder(self._backbone.name, self._backbone.revision, self._progress)


def _fields(item: Item) -> list[Any]:
    return [getattr(item, name) for name in _FIELDS]


def _kept(path: Path, make: Callable[[], list[list[Any]]]) -> list[list[Any]]:
    if not path.exists():
        write_whole(path, gzip.compress(json.dumps(make()).encode(), compresslevel=6))
    rows: list[list[Any]] = json.loads(gzip.decompress(path.read_bytes()))
    return rows
