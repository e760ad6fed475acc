"""CMU Sphinx's trigram model of US English, shipped here so that installing needs no compiler.

Its probabilities equal those of pocketsphinx 5.1.1. `scripts/pack_trigrams.py` makes the files.
The model is a tree that is read backwards: a word's children are the words that come before it in
a bigram, and theirs the words before those in a trigram.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from math import prod
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

FOLDER = Path(__file__).parent
_LOG_BASE = 1.0001  # Sphinx's, with logarithms cut to whole numbers


@dataclass(frozen=True)
class _Level:
    """The n-grams of one length. Siblings are adjacent and sorted by their first word's id.

    `word_steps` holds that id as the difference from the previous sibling's. The children of
    n-gram `i` are `children[i]` to `children[i + 1]` in the next level.
    """

    word_steps: NDArray[np.uint32]
    log_probability: NDArray[np.float32]
    backoff: NDArray[np.float32]
    children: NDArray[np.uint32]


def probability(words: Sequence[str]) -> float:
    """Of lower-case words in a row, by the chain rule. Zero with no word, or an unknown one."""
    vocabulary, levels = _load()
    if not words or any(word not in vocabulary for word in words):
        return 0.0
    ids = [vocabulary[word] for word in words]
    windows = (ids[max(0, end - 2) : end + 1][::-1] for end in range(len(ids)))
    return prod(_LOG_BASE ** _log_probability(levels, window) for window in windows)


def _log_probability(levels: list[_Level], backwards: list[int]) -> int:
    """That of the longest known n-gram, plus the backoff of each longer history that is known."""
    found = _path(levels, backwards)
    total = levels[len(found) - 1].log_probability[found[-1]]
    if len(found) < len(backwards):
        for depth, node in enumerate(_path(levels, backwards[1:])):
            if depth >= len(found) - 1:
                total += levels[depth].backoff[node]
    return int(total)


def _path(levels: list[_Level], backwards: list[int]) -> list[int]:
    """The unigram, bigram and trigram that these words lead to, as far as the model has them."""
    nodes = [backwards[0]]
    for depth, word in enumerate(backwards[1:]):
        start, end = levels[depth].children[nodes[-1] : nodes[-1] + 2]
        siblings = levels[depth + 1].word_steps[start:end].cumsum(dtype=np.uint32)
        position = int(siblings.searchsorted(word))
        if position == len(siblings) or siblings[position] != word:
            break
        nodes.append(int(start) + position)
    return nodes


@cache
def _load() -> tuple[dict[str, int], list[_Level]]:
    levels = []
    for length in (1, 2, 3):
        with (FOLDER / f"{length}-grams.npz").open("rb") as file, np.load(file) as arrays:
            if length == 1:
                words = arrays["words"].tobytes().decode().split("\n")
            levels.append(_level(arrays))
    return {word: number for number, word in enumerate(words)}, levels


def _level(arrays: Any) -> _Level:
    def integers(name: str) -> NDArray[np.uint32]:
        """Stored with a row for each byte, least significant first, which compresses better."""
        rows = arrays[name]
        joined = np.zeros((rows.shape[1], 4), np.uint8)
        for place, row in enumerate(rows):
            joined[:, place] = row
        return joined.view("<u4")[:, 0]

    return _Level(
        integers("word_steps"),
        arrays["log_probability_values"][integers("log_probability")],
        arrays["backoff_values"][integers("backoff")],
        integers("child_counts").cumsum(dtype=np.uint32),
    )
