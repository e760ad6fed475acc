"""Score the bundled items with both line-ups, for the example study to start from.

python -m benchmarks.example_scores
"""

import json
import os

from clozeplaus import scoring
from clozeplaus.datasets.examples import examples
from clozeplaus.models.table import lineup
from clozeplaus.studies.examples import SCORES_FILE

if __name__ == "__main__":
    os.environ["CLOZEPLAUS_PRECISION"] = "float32"  # the same on every processor
    found: dict[str, dict[str, list[list[float]]]] = {}
    for name in ("default", "light"):
        results = scoring.score_items(examples(), lineup(name), cached=True)
        assert not results[0].failures, results[0].failures
        for model, version in results[0].versions.items():
            answers = [filler.models[model] for result in results for filler in result.fillers]
            rows = [[float(f"{x:.7g}") for x in (one.raw, one.score)] for one in answers]
            found.setdefault(model, {})[version] = rows
    SCORES_FILE.write_text(json.dumps(found, separators=(",", ":")) + "\n")
