"""What bfloat16 and int8 cost a tuned model against float32, on a seeded sample of CLAIRE dev.

    python -m benchmarks.precision [ITEMS [MODEL]]

The shipped weights were trained on dev, so only the differences mean anything.
"""

import os
import sys

import numpy as np

from clozeplaus import scoring
from clozeplaus.analysis.correlation import spearman
from clozeplaus.datasets import claire
from clozeplaus.datasets.rated import Rated, shuffled
from clozeplaus.models import resources
from clozeplaus.models.scale import Floats


def scores(rated: Rated, model: str, precision: str) -> Floats:
    os.environ["CLOZEPLAUS_PRECISION"] = precision
    results = scoring.score_items(rated.items, [model])
    resources.unload_all()
    return np.array([filler.score for result in results for filler in result.fillers])


def main(count: str = "200", model: str = "tuned-large") -> None:
    rated = Rated.of(shuffled(claire.load("dev"))[: int(count)])
    exact = scores(rated, model, "float32")
    for precision in ("bfloat16", "int8"):
        own = scores(rated, model, precision)
        loss = (spearman(exact, rated.gold) or 0) - (spearman(own, rated.gold) or 0)
        moved = np.abs(own - exact)
        print(
            f"{precision}: Spearman falls by {loss:.4f}; "
            f"a score moves by {moved.mean():.3f} on average and {moved.max():.2f} at most"
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
