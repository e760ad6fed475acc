"""Each training idea alone, on RoBERTa-base for one epoch: Spearman on dev.

    python -m benchmarks.ablation [IDEA ...]

The ideas train side by side on the same batches and share the trunk's pass.
"""

import sys
from dataclasses import replace

import torch

from clozeplaus.analysis.correlation import spearman
from clozeplaus.cli.console import progress_bars
from clozeplaus.datasets import claire
from clozeplaus.models.transformer.checkpoints import ROBERTA_BASE
from clozeplaus.models.transformer.encoder import load_encoder
from clozeplaus.models.tuned.adapter import AdapterConfig
from clozeplaus.training.learner import Learner, schedule, trunk_of
from clozeplaus.training.recipes import Recipe

PLAIN = Recipe(AdapterConfig(layers=12))
IDEAS = {
    "plain": PLAIN,
    "centred-kinds": replace(PLAIN, centre_kinds=True),
    "longer-branches": replace(PLAIN, shape=AdapterConfig(layers=12, before=4, after=6)),
    "dropout": replace(PLAIN, dropout=0.1),
    "ranking-loss": replace(PLAIN, ranking=1.0),
    "higher-rate": replace(PLAIN, learning_rate=1.5e-3),
}


def main(names: list[str]) -> None:
    encoder = load_encoder(ROBERTA_BASE.name, ROBERTA_BASE.revision)
    train, dev = ([one.item for one in claire.load(split)] for split in ("train", "dev"))
    batches = schedule(encoder, train, PLAIN)
    learners = {name: Learner(encoder, train, IDEAS[name], len(batches)) for name in names}
    with progress_bars() as progress:
        for done, batch in enumerate(batches, 1):
            trunk = trunk_of(encoder, batch)
            for learner in learners.values():
                learner.step(batch, trunk)
            progress("Training", done, len(batches))
    gold: list[float] = []
    ratings: dict[str, list[float]] = {name: [] for name in names}
    with torch.no_grad():
        for batch in schedule(encoder, dev, PLAIN):
            trunk, fillers = trunk_of(encoder, batch), [one.fillers for one in batch]
            gold += [score for one in batch for score in one.lesson.item.gold]
            for name, learner in learners.items():
                ratings[name] += learner.adapter.eval()(encoder, trunk, fillers).tolist()
    for name, own in ratings.items():
        print(f"{name}: {spearman(own, gold):.3f}")


if __name__ == "__main__":
    main(sys.argv[1:] or list(IDEAS))
