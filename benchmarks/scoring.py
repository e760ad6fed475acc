"""Scoring speed against the usual ways, side by side on the same items, and peak memory.

    python -m benchmarks.scoring [ITEMS]

It reads a seeded sample of CLAIRE dev. Scoring keeps no results, so every call does all its work.
"""

import resource
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from statistics import median
from typing import Any

import torch
import transformers

from clozeplaus import scoring
from clozeplaus.datasets import claire
from clozeplaus.datasets.rated import shuffled
from clozeplaus.items import Item
from clozeplaus.models.transformer import checkpoints, hardware
from clozeplaus.models.transformer.encoder import load_encoder, read_checkpoint
from clozeplaus.models.transformer.passage import Passage
from clozeplaus.progress import silent

LARGE = checkpoints.ROBERTA_LARGE
TUNED = ["tuned-large"]
RATIOS = (
    ("fill-mask pipeline", "tuned-large"),
    ("five filled texts, stock layers", "tuned-large"),
    ("five filled texts, our layers", "tuned-large"),
    ("fill-mask pipeline", "default line-up"),
    ("tuned-large, 20 fillers", "tuned-large"),
    ("default line-up, 20 fillers", "default line-up"),
)


def contenders(items: list[Item]) -> dict[str, Callable[[Item], Any]]:
    encoder = load_encoder(LARGE.name, LARGE.revision)
    folder = checkpoints.locate(LARGE.name, LARGE.revision, silent)
    pipeline = transformers.pipeline("fill-mask", str(folder))
    stock = read_checkpoint(folder)[0].eval().to(hardware.device(), hardware.precision())
    spare = [filler for item in items for filler in item.fillers]

    def fill_mask(item: Item) -> None:
        passage = Passage.of(item)
        text = f"{passage.left}<mask>{passage.right}"
        pipeline(text)
        pipeline(text, targets=[passage.spelled(filler) for filler in item.fillers])

    @torch.no_grad()
    def filled_texts(model: Any, item: Item) -> None:
        passage, pieces = Passage.of(item), encoder.tokenizer
        rows = [pieces.window(passage).around(pieces.filler(passage, f)) for f in item.fillers]
        ids, real = pieces.padded(rows, encoder.model.device)
        model.base_model(input_ids=ids, attention_mask=real.long())

    def twenty(item: Item) -> Item:
        return replace(item, fillers=tuple(dict.fromkeys([*item.fillers, *spare]))[:20])

    return {
        "fill-mask pipeline": fill_mask,
        "five filled texts, stock layers": partial(filled_texts, stock),
        "five filled texts, our layers": partial(filled_texts, encoder.model),
        "tuned-large": lambda item: scoring.score_items([item], TUNED),
        "tuned-large, 20 fillers": lambda item: scoring.score_items([twenty(item)], TUNED),
        "default line-up": lambda item: scoring.score_items([item]),
        "default line-up, 20 fillers": lambda item: scoring.score_items([twenty(item)]),
    }


def peak_gigabytes() -> float:
    """Of a new process that imports Streamlit, loads the line-up and scores the examples."""
    program = (
        "import streamlit; from clozeplaus import scoring;"
        "from clozeplaus.datasets.examples import examples; scoring.score_items(examples())"
    )
    subprocess.run([sys.executable, "-c", program], check=True)
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
    return peak * (1 if sys.platform == "darwin" else 1024) / 1e9


def main(count: int) -> None:
    print(f"{hardware.device()}, {hardware.precision()}, {torch.get_num_threads()} threads")
    print(f"peak memory: {peak_gigabytes():.2f} GB")
    items = [one.item for one in shuffled(claire.load("dev"))[: count + 2]]
    work = contenders(items)
    times: dict[str, list[float]] = {name: [] for name in work}
    for item in items:
        for name, run in work.items():
            start = time.perf_counter()
            run(item)
            times[name].append(time.perf_counter() - start)
    medians = {name: median(own[2:]) for name, own in times.items()}  # the first two warm up
    for name, seconds in medians.items():
        print(f"{name}: {seconds * 1000:.0f} ms")
    for slow, fast in RATIOS:
        print(f"{slow} / {fast}: {medians[slow] / medians[fast]:.2f}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 30)
