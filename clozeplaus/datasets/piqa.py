"""PIQA, by Bisk and colleagues and their crowd workers: a goal, and two ways to reach it.

It is for measuring only. Nothing is trained on it.
"""

import json
from pathlib import Path

from clozeplaus import settings
from clozeplaus.datasets.contrasts import Contrast, from_pair
from clozeplaus.errors import InputError


def path() -> Path:
    return settings.current().commonsense_dir / "piqa_sample.jsonl"


def load() -> list[Contrast]:
    """The items whose two ways differ in one short span, with the goal as title."""
    labels = path().with_name("piqa_sample-labels.lst")
    try:
        rows = [json.loads(line) for line in path().read_bytes().splitlines() if line.strip()]
        pairs = [
            from_pair(row[f"sol{label + 1}"], row[f"sol{2 - label}"], row["goal"])
            for row, label in zip(rows, map(int, labels.read_bytes().split()), strict=True)
        ]
    except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(
            f"Cannot read PIQA from {path()} and {labels.name}: {error}. "
            "They must be as PIQA's makers publish them, with a label for each line."
        ) from error
    return [pair for pair in pairs if pair]
