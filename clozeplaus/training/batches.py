"""Items as word pieces, grouped by length."""

import random
from collections.abc import Sequence
from dataclasses import dataclass

from clozeplaus.items import Item
from clozeplaus.models.transformer.passage import Passage
from clozeplaus.models.transformer.tokenizer import Window, WindowTokenizer

# About what an item's branches add to its length, in pieces.
_BRANCH_PIECES = 30


@dataclass(frozen=True)
class Encoded:
    window: Window
    fillers: list[list[int]]


def encode(tokenizer: WindowTokenizer, item: Item) -> Encoded:
    passage = Passage.of(item)
    fillers = [tokenizer.filler(passage, filler) for filler in item.fillers]
    return Encoded(tokenizer.window(passage), fillers)


def by_length(items: Sequence[Encoded], pieces: int, rng: random.Random) -> list[list[int]]:
    """Indices in shuffled batches of about so many pieces, each of items of about one length."""
    lengths = [len(item.window.around([])) + _BRANCH_PIECES for item in items]
    batches: list[list[int]] = [[]]
    for at in sorted(range(len(items)), key=lambda at: lengths[at] + rng.uniform(0, 6)):
        if batches[-1] and (len(batches[-1]) + 1) * lengths[at] > pieces:
            batches.append([])
        batches[-1].append(at)
    rng.shuffle(batches)
    return batches
