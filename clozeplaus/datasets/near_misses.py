"""How-to sentences with right fillers and close but wrong ones. They are model-labelled.

A line has a kind, a title, a sentence, and the right and the wrong fillers, each joined by `|`.
Only `train` is trained on. `plain` measures on everyday sentences (the kinds `plain` and `visitor`)
and on dangerous near misses.
"""

from pathlib import Path
from typing import Literal

from clozeplaus.datasets.contrasts import Contrast
from clozeplaus.items import BLANK, Item


def load(split: Literal["train", "dev", "plain"]) -> list[Contrast]:
    lines = Path(__file__).with_name(f"near_misses_{split}.tsv").read_text("utf-8").splitlines()
    return [_contrast(*line.split("\t")) for line in lines[1:]]


def _contrast(kind: str, title: str, sentence: str, right: str, wrong: str) -> Contrast:
    fillers = tuple(f"{right}|{wrong}".split("|"))
    item = Item(sentence.replace("___", BLANK), fillers, title=title, kind=kind)
    return Contrast(item, right.count("|") + 1)
