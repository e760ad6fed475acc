"""A jackknife over items, for correlations that are taken rater by rater.

The bootstrap would rank every rater's ratings again hundreds of times. Leaving out one block of
items at a time needs far fewer rounds, and never repeats a filler among a rater's few.
"""

import numpy as np
from scipy import sparse

from clozeplaus.analysis.bootstrap import SEED
from clozeplaus.analysis.correlation import Floats, Integers, tie_levels

_CELLS = 400_000
_FEWEST_BLOCKS, _MOST_BLOCKS = 20, 200


class Jackknife:
    """Correlations with `target` within each group, with each block of items left out in turn.

    The arrays have an entry a rating. Results have a row a group, and a column a round: first
    one with everything, then one without each block. A small study has one item in each block.
    """

    def __init__(self, target: Floats, groups: Integers, group_count: int, items: Integers) -> None:
        distinct, numbers = np.unique(items, return_inverse=True)
        affordable = np.clip(_CELLS // max(len(items), 1), _FEWEST_BLOCKS, _MOST_BLOCKS)
        self.items, self.blocks = len(distinct), min(len(distinct), int(affordable))
        shuffled = np.random.default_rng(SEED).permutation(self.items)
        self._left_out_in = 1 + shuffled[numbers] % max(self.blocks, 1)
        self._groups, self._group_count = groups, group_count
        self._by_group = _summing(groups, group_count)
        self.sizes = self._counts(groups, group_count)
        self._target, self._target_spread = self._ranks(target)
        self._target[np.arange(len(target)), self._left_out_in] = 0

    def spearman(self, values: Floats) -> Floats:
        """NaN where either side is constant."""
        ranks, spread = self._ranks(values)
        ranks *= self._target
        with np.errstate(invalid="ignore"):
            found: Floats = self._by_group @ ranks / np.sqrt(self._target_spread * spread)
        return np.clip(found, -1, 1)

    def _counts(self, kinds: Integers, kind_count: int) -> Floats:
        """How many ratings of each kind (rows) are present in each round."""
        rounds = self.blocks + 1
        absent = np.bincount(kinds * rounds + self._left_out_in, minlength=kind_count * rounds)
        totals = np.bincount(kinds, minlength=kind_count).astype(float)
        return totals[:, None] - absent.reshape(kind_count, rounds)

    def _ranks(self, values: Floats) -> tuple[Floats, Floats]:
        """Average ranks less their group's mean, and each group's sum of their squares."""
        levels, level_groups = tie_levels(self._groups, values)
        tied = self._counts(levels, len(level_groups))
        ranks = np.cumsum(tied, axis=0)
        ranks -= tied / 2
        ranks -= (np.cumsum(self.sizes, axis=0) - self.sizes / 2).take(level_groups, axis=0)
        tied *= ranks
        tied *= ranks
        return ranks.take(levels, axis=0), _summing(level_groups, self._group_count) @ tied


def standard_error(rounds: Floats) -> float:
    """From a figure's values in the rounds that each left out one block."""
    return float(np.sqrt((len(rounds) - 1) * rounds.var()))


def _summing(groups: Integers, group_count: int) -> sparse.csr_array:
    """The matrix that sums rows by group."""
    cells = (groups, np.arange(len(groups)))
    return sparse.csr_array((np.ones(len(groups)), cells), shape=(group_count, len(groups)))
