"""Time and peak memory of exporting a large study: python -m benchmarks.exports [--ratings N]

Each command runs in a fresh process. The study is simulated, and is written in the first release's
schema, so that `--checkout` can measure an older checkout on the same data.
"""

import argparse
from pathlib import Path

from benchmarks.large_study import run, write_study
from benchmarks.scratch import data_folder
from tests.servers import ROOT

MODELS = ("ensemble", "tuned-large", "tuned-base", "bert-base-nb", "ngram-nb")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ratings", type=int, default=1_000_000)
    parser.add_argument("--formats", nargs="+", default=["csv", "jsonl", "xlsx", "study"])
    parser.add_argument("--checkout", type=Path, default=ROOT)
    given = parser.parse_args()
    with data_folder() as folder:
        write_study(folder / "clozeplaus.db", given.ratings, dict.fromkeys(MODELS, "simulated"))
        run(given.checkout, "study", "invite", "large", "simulated 1")  # migrates the database
        for suffix in given.formats:
            out = folder / f"large.{suffix}"
            took = run(given.checkout, "study", "export", "large", "--out", str(out))
            print(f"{suffix}: {took}; the file has {out.stat().st_size / 1e6:,.0f} MB", flush=True)
            if suffix == "study":
                print(f"restore: {run(given.checkout, 'study', 'restore', 'copy', str(out))}")


if __name__ == "__main__":
    main()
