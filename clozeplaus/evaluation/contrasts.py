"""Measuring common sense: how well scores tell right fillers from close but wrong ones."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from clozeplaus.datasets import comve, near_misses, piqa
from clozeplaus.datasets.contrasts import Contrast
from clozeplaus.models.scale import Floats


@dataclass(frozen=True)
class ContrastFigures:
    """`right_first` is a share of the pairs of a right and a wrong filler; a tie counts half."""

    items: int
    right_first: float
    right_plausible: float
    wrong_plausible: float


def measuring_sets() -> dict[str, list[Contrast]]:
    """The sets that no model is trained on, as far as their files are there."""
    sets = {"near-misses": near_misses.load("dev")}
    if comve.path("dev").exists():
        sets["comve-dev"] = comve.load("dev")
    if piqa.path().exists():
        sets["piqa"] = piqa.load()
    return sets


def contrast_figures(
    contrasts: Sequence[Contrast], values: Floats, plausible: NDArray[np.bool_]
) -> ContrastFigures:
    """`values` and `plausible` have an entry for each filler of each item."""
    sizes = [len(one.item.fillers) for one in contrasts]
    is_right = np.concatenate([np.arange(len(one.item.fillers)) < one.right for one in contrasts])
    leads = [
        np.sign(own[: one.right, None] - own[None, one.right :]).ravel()
        for one, own in zip(contrasts, np.split(values, np.cumsum(sizes)[:-1]), strict=True)
    ]
    return ContrastFigures(
        items=len(contrasts),
        right_first=float(np.concatenate(leads).mean() + 1) / 2,
        right_plausible=float(plausible[is_right].mean()),
        wrong_plausible=float(plausible[~is_right].mean()),
    )
