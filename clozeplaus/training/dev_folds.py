"""A last stage on the calibration items, in folds, so that each still gets an honest prediction."""

from collections.abc import Sequence
from dataclasses import replace

import torch

from clozeplaus.items import Item
from clozeplaus.progress import Progress, silent
from clozeplaus.training.epochs import Corpus
from clozeplaus.training.learner import learn
from clozeplaus.training.networks import AdapterNetwork, predict
from clozeplaus.training.recipes import Recipe

FOLDS = 5


def learn_in_folds(
    network: AdapterNetwork,
    corpus: Corpus,
    dev: Sequence[Item],
    recipe: Recipe,
    progress: Progress = silent,
) -> list[list[float]]:
    """Leave `network` at the mean of the folds' weights, and return the out-of-fold predictions."""
    start = {name: value.clone() for name, value in network.state_dict().items()}
    total = {name: torch.zeros_like(value) for name, value in start.items()}
    ratings: list[list[float]] = [[] for _ in dev]
    for fold in range(FOLDS):
        network.load_state_dict(start)
        kept = [item for at, item in enumerate(dev) if at % FOLDS != fold]
        own, label = (
            replace(recipe, seed=recipe.seed + fold),
            f"Training fold {fold + 1} of {FOLDS}",
        )
        learn(network, replace(corpus, rated=kept), own, progress=progress, label=label)
        ratings[fold::FOLDS] = predict(network, dev[fold::FOLDS])
        for name, value in network.state_dict().items():
            total[name] += value / FOLDS
    network.load_state_dict(total)
    return ratings
