"""A jackknife over items, for correlations that are taken rater by rater.

The bootstrap would rank every rater's ratings again hundreds of times. Leaving out one block of
items at a time needs far fewer rounds, and never repeats a filler among a rater's few.
"""

import numpy as np

from clozeplaus.analysis.bootstrap import SEED
from clozeplaus.analysis.correlation import Floats, Integers, Weights

_CELLS = 400_000
_FEWEST_BLOCKS, _MOST_BLOCKS = 20, 200


def rounds(items: Integers) -> tuple[Integers, Weights]:
    """Each row's block, and which blocks are present in each round: all, then all but one.

    A small study has one item in each block.
    """
    distinct, numbers = np.unique(items, return_inverse=True)
    affordable = np.clip(_CELLS // max(len(items), 1), _FEWEST_BLOCKS, _MOST_BLOCKS)
    count = min(len(distinct), int(affordable))
    blocks = np.random.default_rng(SEED).permutation(len(distinct))[numbers] % max(count, 1)
    return blocks, 1 - np.eye(count + 1, count, -1, dtype=np.int32)


def standard_error(values: Floats) -> float:
    """From a figure's values in the rounds that each left out one block."""
    return float(np.sqrt((len(values) - 1) * values.var()))
