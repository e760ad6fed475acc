"""Scoring speed against the usual ways, side by side on the same items; start-up time and memory.

    python -m benchmarks.scoring [ITEMS]

It reads a seeded sample of CLAIRE dev. Kept trunks are dropped before each call, except where the
call adds a filler to the item just scored. CLOZEPLAUS_PRECISION chooses the precision. With int8,
ONEDNN_MAX_CPU_ISA=AVX512_CORE_VNNI stands in for a processor that has no AMX.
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
from clozeplaus.models.transformer.encoder import load_encoder
from clozeplaus.models.transformer.passage import Passage
from clozeplaus.progress import silent

LARGE = checkpoints.ROBERTA_LARGE
USED = (LARGE, checkpoints.ROBERTA_BASE, checkpoints.BERT_BASE)
WARM_UP_ITEMS = 4
RATIOS = (
    ("fill-mask pipeline", "tuned-large"),
    ("fill-mask pipeline", "tuned-base"),
    ("fill-mask pipeline", "default line-up"),
    ("five filled texts, stock layers", "tuned-large"),
    ("tuned-large, one more filler", "tuned-large"),
    ("default line-up, one more filler", "default line-up"),
    ("tuned-large, 20 fillers", "tuned-large"),
)


def contenders(items: list[Item]) -> dict[str, Callable[[Item], Any]]:
    """In the order of their turns: each “one more filler” follows the call that it adds to."""
    encoders = [load_encoder(one.name, one.revision) for one in USED]
    folder = checkpoints.locate(LARGE.name, LARGE.revision, silent)
    pipeline = transformers.pipeline("fill-mask", str(folder))
    stock = transformers.AutoModel.from_pretrained(folder, dtype=encoders[0].dtype)
    stock.eval().to(hardware.device())
    spare = [filler for item in items for filler in item.fillers]

    def fill_mask(item: Item) -> None:
        passage = Passage.of(item)
        text = f"{passage.left}<mask>{passage.right}"
        pipeline(text)
        pipeline(text, targets=[passage.spelled(filler) for filler in item.fillers])

    @torch.no_grad()
    def filled_texts(item: Item) -> None:
        passage, tokenizer = Passage.of(item), encoders[0].tokenizer
        window = tokenizer.window(passage)
        rows = [window.around(tokenizer.filler(passage, filler)) for filler in item.fillers]
        ids, real = tokenizer.padded(rows, stock.device)
        stock(input_ids=ids, attention_mask=real.long())

    def score(models: list[str] | None, count: int, item: Item, *, anew: bool = True) -> None:
        for encoder in encoders if anew else ():
            encoder.recent.clear()
        fillers = tuple(dict.fromkeys([*item.fillers, *spare]))[:count]
        scoring.score_items([replace(item, fillers=fillers)], models)

    return {
        "fill-mask pipeline": fill_mask,
        "five filled texts, stock layers": filled_texts,
        "tuned-large": partial(score, ["tuned-large"], 5),
        "tuned-large, one more filler": partial(score, ["tuned-large"], 6, anew=False),
        "tuned-large, 20 fillers": partial(score, ["tuned-large"], 20),
        "tuned-base": partial(score, ["tuned-base"], 5),
        "default line-up": partial(score, None, 5),
        "default line-up, one more filler": partial(score, None, 6, anew=False),
    }


def first_score_seconds() -> float:
    """From starting the command to its end, with the weights on disk."""
    command = [sys.executable, "-m", "clozeplaus", "score", "Brush your ___.", "-f", "teeth"]
    start = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - start


def peak_gigabytes() -> float:
    """Of a new process that imports Streamlit, loads the line-up and scores the examples."""
    program = (
        "import streamlit; from clozeplaus import scoring;"
        "from clozeplaus.datasets.examples import examples; scoring.score_items(examples()[:12])"
    )
    subprocess.run([sys.executable, "-c", program], check=True)
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
    return peak * (1 if sys.platform == "darwin" else 1024) / 1e9


def median_times(count: int, clock: Callable[[], float] = time.perf_counter) -> dict[str, float]:
    items = [one.item for one in shuffled(claire.load("dev"))[: count + WARM_UP_ITEMS]]
    work = contenders(items)
    times: dict[str, list[float]] = {name: [] for name in work}
    for item in items:
        for name, run in work.items():
            start = clock()
            run(item)
            times[name].append(clock() - start)
    return {name: median(own[WARM_UP_ITEMS:]) for name, own in times.items()}


def main(count: int) -> None:
    transformers.logging.set_verbosity_error()
    print(f"{hardware.device()}, {hardware.precision()}, {torch.get_num_threads()} threads")
    print(f"peak memory: {peak_gigabytes():.2f} GB")
    print(f"first score: {median(first_score_seconds() for _ in range(3)):.1f} s")
    medians = median_times(count)
    for name, seconds in medians.items():
        print(f"{name}: {seconds * 1000:.0f} ms")
    for first, second in RATIOS:
        print(f"{first} / {second}: {medians[first] / medians[second]:.2f}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 15)
