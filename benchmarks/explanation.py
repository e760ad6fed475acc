"""Whether explanations are faithful: how far hiding the strongest words moves a score on dev.

python -m benchmarks.explanation [--model NAME] [--items COUNT]

Each word's effect is measured alone. The test hides three at once, and compares the three
strongest with three others drawn at random from the same text.
"""

import argparse
import random

import numpy as np

from clozeplaus import explanation, scoring
from clozeplaus.datasets import claire
from clozeplaus.items import Item

HIDDEN = 3


def moves(item: Item, models: list[str], rng: random.Random) -> list[tuple[float, float]]:
    """For each filler, how far its score moves without the strongest words and without others."""
    texts = {
        field: getattr(item, "sentence" if field == "text" else field)
        for field in explanation.FIELDS
    }
    fillers = list(dict.fromkeys(item.fillers))
    [result] = scoring.score_items([explanation.item_without(texts, [], fillers)], models)
    pairs = []
    for filler, found in explanation.explain_result(texts, result).explanations.items():
        words = list(found.effects)
        hidden = words[:HIDDEN], rng.sample(words[HIDDEN:], HIDDEN)
        variants = [explanation.item_without(texts, some, [filler]) for some in hidden]
        strongest, others = (
            abs(found.score - (one.fillers[0].score or 0))
            for one in scoring.score_items(variants, models)
        )
        pairs.append((strongest, others))
    return pairs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="tuned-base")
    parser.add_argument("--items", type=int, default=6)
    options = parser.parse_args()
    rng = random.Random(0)
    dev = [one.item for one in claire.load("dev")]
    rng.shuffle(dev)
    by_item = np.array(
        [np.mean(moves(item, [options.model], rng), axis=0) for item in dev[: options.items]]
    )
    strongest, others = by_item.mean(0)
    draws = np.random.default_rng(0).integers(len(by_item), size=(2000, len(by_item)))
    resampled = by_item[draws].mean(1)
    low, high = np.quantile(resampled[:, 0] / resampled[:, 1], [0.025, 0.975])
    print(f"{options.model}, {len(by_item)} dev items: mean change of a filler's score")
    print(f"without the {HIDDEN} strongest words: {strongest:.2f}")
    print(f"without {HIDDEN} others: {others:.2f}")
    print(f"ratio {strongest / others:.1f} (95% interval over items {low:.1f} to {high:.1f})")


if __name__ == "__main__":
    main()
