"""ComVE, the data of SemEval-2020 Task 4, by Wang and colleagues and their crowd workers.

Each row is a sensible sentence and a senseless one.
"""

import csv
from collections.abc import Mapping
from pathlib import Path

from clozeplaus import settings
from clozeplaus.datasets.contrasts import Contrast, from_pair
from clozeplaus.datasets.download import RemoteFile, download
from clozeplaus.errors import InputError
from clozeplaus.progress import Progress, silent

URL = (
    "https://raw.githubusercontent.com/wangcunxiang/"
    "SemEval2020-Task4-Commonsense-Validation-and-Explanation/"
    "c55b1a9e6cb66997675f85073e17a9522cf38c2c/ALL%20data"
)
CHECKSUMS = {
    "train": "a850e53f066697943220a5e2a01c732f929833717f7af9982b0ec81835ed19f8",
    "dev": "d99a489427084e0cdaf77d73fcf8589385040658e613d9ddeb6f7b85248e9302",
}


def path(split: str) -> Path:
    return settings.current().commonsense_dir / f"comve_{split}.csv"


def load(split: str) -> list[Contrast]:
    """The pairs whose sentences differ in one short span."""
    damaged = InputError(
        f"ComVE's {split} split is missing or damaged at {path(split)}. "
        "Run `clozeplaus data fetch`, or set CLOZEPLAUS_COMMONSENSE_DIR."
    )
    try:
        with path(split).open(encoding="utf-8-sig", newline="") as file:
            rows = csv.DictReader(file, restval="")
            pairs = [
                from_pair(row["Correct Statement"], row["Incorrect Statement"]) for row in rows
            ]
    except (OSError, UnicodeError, KeyError, csv.Error) as error:
        raise damaged from error
    if not any(pairs):
        raise damaged
    return [pair for pair in pairs if pair]


def fetch(
    url: str = URL, progress: Progress = silent, checksums: Mapping[str, str] = CHECKSUMS
) -> Path:
    files = [
        RemoteFile(f"{url.rstrip('/')}/{split}.csv", path(split), checksum)
        for split, checksum in checksums.items()
    ]
    download("Fetching ComVE", files, progress)
    return settings.current().commonsense_dir
