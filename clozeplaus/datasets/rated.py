"""Labelled items as arrays with an entry a filler."""

import hashlib
import random
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from clozeplaus.items import Item, LabelledItem, Verdict
from clozeplaus.models.heads import Labels
from clozeplaus.models.scale import Floats


@dataclass(frozen=True)
class Rated:
    """`labels` count from 0 in the order of `Verdict`; `item_index` gives each filler's item."""

    items: list[Item]
    gold: Floats
    labels: Labels
    item_index: Labels

    @classmethod
    def of(cls, labelled: Sequence[LabelledItem]) -> "Rated":
        items = [one.item for one in labelled]
        return cls(
            items,
            np.array([score for item in items for score in item.gold]),
            np.array([list(Verdict).index(label) for one in labelled for label in one.labels]),
            np.repeat(np.arange(len(items)), [len(item.fillers) for item in items]),
        )

    @property
    def key(self) -> str:
        """The same for the same sentences, fillers and ratings."""
        content = [(item.sentence, item.fillers, item.gold) for item in self.items]
        return hashlib.sha256(repr(content).encode()).hexdigest()[:16]


def shuffled(labelled: Sequence[LabelledItem], seed: int = 0) -> list[LabelledItem]:
    """A seeded order, so that a smaller sample is part of every larger one."""
    return random.Random(seed).sample(list(labelled), len(labelled))


def folds_by_article(items: Sequence[Item], count: int) -> list[int]:
    """Each item's fold, from 0. Items with one title share a fold, as they share their text."""
    articles = [item.title.casefold() or item.sentence for item in items]
    order = list(dict.fromkeys(articles))
    if len(order) < count:
        # There are too few articles to hold any out whole.
        return [at % count for at in range(len(items))]
    random.Random(0).shuffle(order)
    folds = {article: at % count for at, article in enumerate(order)}
    return [folds[article] for article in articles]
