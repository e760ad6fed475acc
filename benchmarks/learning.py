"""What learning from a study gains on DTFit, how long it takes, and what it does to sense.

Each round learns from 150 pairs drawn at random, and is also measured on the remaining ones.

    python -m benchmarks.learning DTFIT.csv [ROUNDS]
"""

import random
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

from benchmarks import typed_cases
from benchmarks.scratch import data_folder
from clozeplaus import Verdict, scoring
from clozeplaus.analysis.correlation import spearman
from clozeplaus.datasets import near_misses
from clozeplaus.formats.items import read_item_file
from clozeplaus.formats.options import ReadOptions
from clozeplaus.items import Item
from clozeplaus.models.table import lineup
from clozeplaus.rating_scale import RatingScale
from clozeplaus.studies import manage
from clozeplaus.training import learning

LEARNT_FROM = 150
SCALE = RatingScale(1, 7)


def figures(model: str, others: Sequence[Item]) -> dict[str, float]:
    misses = near_misses.load("dev")
    results = scoring.score_items([one.item for one in misses], [model], cached=True)
    passed = [
        (at < miss.right, filler.verdict is Verdict.PLAUSIBLE)
        for miss, result in zip(misses, results, strict=True)
        for at, filler in enumerate(result.fillers)
    ]
    scored = scoring.score_items(others, [model], cached=True)
    raw = [filler.models[model].raw or 0 for result in scored for filler in result.fillers]
    return typed_cases.shares_right([model]) | {
        "near misses: right called PLAUSIBLE": fmean(ok for right, ok in passed if right),
        "near misses: wrong called PLAUSIBLE": fmean(ok for right, ok in passed if not right),
        "Spearman on the others": spearman(raw, [g for item in others for g in item.gold]) or 0,
    }


def main(path: str, rounds: str = "5") -> None:
    items = read_item_file(Path(path), options=ReadOptions(pairs=True, scale=SCALE)).items
    before: list[dict[str, float]] = []
    after: list[dict[str, float]] = []
    for seed in range(int(rounds)):
        mixed = random.Random(seed).sample(items, len(items))
        study = manage.create(f"round {seed}", scale=SCALE)
        manage.add_items(study, mixed[:LEARNT_FROM])
        scoring.score_items(items, lineup()[:1], cached=True)
        start = time.perf_counter()
        learnt = learning.learn(study, f"round-{seed}")
        print(f"{learnt.answer} {time.perf_counter() - start:.1f} s. {learnt.curve}", flush=True)
        for found, model, value in (
            (before, learnt.base, learnt.gain.before),
            (after, learnt.model, learnt.gain.after),
        ):
            found.append({"Spearman in folds": value} | figures(model, mixed[LEARNT_FROM:]))
    for name in before[0]:
        first, second = (fmean(one[name] for one in found) for found in (before, after))
        print(f"{name}: {first:.3f} before, {second:.3f} after")


if __name__ == "__main__":
    with data_folder():
        main(*sys.argv[1:])
