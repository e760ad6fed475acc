"""How often obvious fits come out PLAUSIBLE, and silly fillers IMPLAUSIBLE, in bare sentences.

The cases in typed_cases.tsv are model-labelled and are never trained on.

    python -m benchmarks.typed_cases [MODEL ...]
"""

import sys
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

from clozeplaus import Verdict, scoring
from clozeplaus.items import typed_item


def shares_right(models: Sequence[str] | None) -> dict[str, float]:
    lines = Path(__file__).with_suffix(".tsv").read_text("utf-8").splitlines()
    (_, *groups), *rows = (line.split("\t") for line in lines)
    results = scoring.score_items([typed_item(row[0], row[1:]) for row in rows], models)
    return {
        group: fmean(
            result.fillers[at].verdict is (Verdict.IMPLAUSIBLE if at else Verdict.PLAUSIBLE)
            for result in results
        )
        for at, group in enumerate(groups)
    }


if __name__ == "__main__":
    for name, share in shares_right(sys.argv[1:]).items():
        print(f"{name}: {share:.0%}")
