"""Training ideas on RoBERTa-base, each added to the one before it.

    python -m benchmarks.ablation [IDEA ...]

The figures are of raw ratings. A filler counts as PLAUSIBLE above the cut that gives that verdict
its share of dev. Each idea takes a few minutes on a GPU, and hours on a processor.
"""

import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch

from clozeplaus.analysis.correlation import spearman
from clozeplaus.datasets import claire, comve, near_misses
from clozeplaus.datasets.contrasts import Contrast
from clozeplaus.evaluation.measuring import contrast_figures, measuring_sets
from clozeplaus.items import PLAUSIBLE_FROM, Item
from clozeplaus.models.transformer.checkpoints import ROBERTA_BASE, ROBERTA_LARGE
from clozeplaus.models.transformer.encoder import load_encoder
from clozeplaus.models.tuned.adapter import AdapterConfig
from clozeplaus.training import recipes
from clozeplaus.training.distillation import Distillation
from clozeplaus.training.epochs import Corpus, KindScaling, Mix
from clozeplaus.training.loop import AdapterNetwork, Recipe, learn, learn_in_folds


@dataclass(frozen=True)
class Idea:
    recipe: Recipe
    rank: int = 8
    teachers: int = 0
    dev_folds: bool = False


def _with(mix: Mix) -> Recipe:
    return replace(recipes.ADAPTER, mix=mix)


_MOSTLY_LABELLED = replace(
    recipes.STUDENT,
    mix=replace(recipes.STUDENT.mix, rated=2, near_misses=3, comve=1, distilled=0.7),
)
IDEAS = {
    "plain": Idea(_with(Mix())),
    "centred-kinds": Idea(_with(Mix(kinds=KindScaling.CENTRE))),
    "standardised-kinds": Idea(_with(Mix(kinds=KindScaling.STANDARDISE))),
    "common-sense": Idea(recipes.ADAPTER),
    "rank-32": Idea(recipes.ADAPTER, rank=32),
    "distillation": Idea(recipes.STUDENT, rank=32, teachers=3),
    "less-distillation": Idea(_MOSTLY_LABELLED, rank=32, teachers=3),
    "dev-folds": Idea(recipes.STUDENT, rank=32, teachers=3, dev_folds=True),
}


def corpus_and_dev() -> tuple[Corpus, list[Item]]:
    train, dev = ([one.item for one in claire.load(split)] for split in ("train", "dev"))
    return Corpus(train, comve.load("train"), near_misses.load("train")), dev


def summary(
    network: AdapterNetwork,
    dev: Sequence[Item],
    on_dev: Sequence[Sequence[float]],
    sets: Mapping[str, Sequence[Contrast]],
) -> str:
    gold, raw = np.concatenate([item.gold for item in dev]), np.concatenate(on_dev)
    cut = np.quantile(raw, np.mean(gold < PLAUSIBLE_FROM))
    parts = [f"dev Spearman {spearman(raw, gold):.3f}"]
    for name, contrasts in sets.items():
        own = np.concatenate(network.predict([one.item for one in contrasts]))
        found = contrast_figures(contrasts, own, own >= cut)
        shares = (found.right_first, found.right_plausible, found.wrong_plausible)
        parts.append("{} first {:.1%}, PLAUSIBLE {:.1%} and {:.1%}".format(name, *shares))
    return "; ".join(parts)


def main(names: list[str]) -> None:
    encoder = load_encoder(ROBERTA_BASE.name, ROBERTA_BASE.revision)
    corpus, dev = corpus_and_dev()
    for name in names:
        idea, own = IDEAS[name], corpus
        if idea.teachers:
            distilled = Distillation(ROBERTA_LARGE, corpus).distilled(idea.teachers)
            own = replace(corpus, distilled=distilled)
        torch.manual_seed(0)
        network = AdapterNetwork(encoder, AdapterConfig(layers=12, rank=idea.rank))
        learn(network, own, idea.recipe)
        if idea.dev_folds:
            on_dev = learn_in_folds(network, own, dev, recipes.DEV_FOLD)
        else:
            on_dev = network.predict(dev)
        print(f"{name}: {summary(network, dev, on_dev, measuring_sets())}", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:] or list(IDEAS))
