"""How often the 95% intervals hold the truth: python -m benchmarks.interval_coverage

Simulated studies with five fillers an item, three raters and two equally good models.
"""

import numpy as np

from clozeplaus.analysis.agreement import compare
from clozeplaus.analysis.correlation import Floats, spearman

STUDIES = 2_000
FILLERS = 5


def simulate(random: np.random.Generator, items: int) -> tuple[Floats, Floats, Floats]:
    """Mean ratings and two models' scores. Truth and errors are partly shared within an item."""

    def noise() -> Floats:
        shared = random.normal(0, 0.6, items).repeat(FILLERS)
        return shared + random.normal(0, 1, items * FILLERS)

    truth = 3 + noise()
    ratings = np.clip(np.round(random.normal(truth, 0.8, (3, len(truth)))), 1, 5)
    return ratings.mean(axis=0), truth + noise(), truth + noise()


def main() -> None:
    random = np.random.default_rng(0)
    truth = spearman(*simulate(random, 200_000)[:2]) or 0
    print(f"True Spearman {truth:.3f}; {STUDIES:,} studies a row")
    print("items  interval holds the truth  equal models called different")
    for items in (5, 10, 20, 50, 200):
        held = fooled = 0
        for _ in range(STUDIES):
            mean, a, b = simulate(random, items)
            found = compare(mean, {"a": a, "b": b}, np.arange(items).repeat(FILLERS))
            low, high = found.estimates["a"].low, found.estimates["a"].high
            held += low is not None and high is not None and low <= truth <= high
            fooled += any(gap.is_clear for gap in found.differences.values())
        print(f"{items:5}  {held / STUDIES:24.1%}  {fooled / STUDIES:29.1%}", flush=True)


if __name__ == "__main__":
    main()
