"""Whether int8 would serve processors without bfloat16: dev Spearman and time against float32.

python -m benchmarks.int8 [MODEL] [ITEMS]
"""

import os
import sys
import time

import numpy as np
import torch

from clozeplaus import scoring
from clozeplaus.analysis.correlation import spearman
from clozeplaus.datasets import claire
from clozeplaus.datasets.rated import Rated, shuffled
from clozeplaus.models import fitted
from clozeplaus.models.transformer import checkpoints
from clozeplaus.models.transformer.encoder import load_encoder
from clozeplaus.models.transformer.loading import read_masked
from clozeplaus.progress import silent


def measure(label: str, name: str, rated: Rated) -> None:
    start = time.perf_counter()
    results = [scoring.score_items([item], [name])[0] for item in rated.items]
    each = (time.perf_counter() - start) / len(results)
    raw = np.array([filler.models[name].raw for result in results for filler in result.fillers])
    print(f"{label}: Spearman {spearman(raw, rated.gold):.4f}, {each * 1000:.0f} ms an item")


def main(name: str = "tuned-large", count: str = "500") -> None:
    os.environ.update(CLOZEPLAUS_PRECISION="float32", CLOZEPLAUS_DEVICE="cpu")
    rated = Rated.of(shuffled(claire.load("dev"))[: int(count)])
    [signal] = fitted.definition(name).signals
    measure("float32", name, rated)
    folder = checkpoints.locate(signal.source, signal.revision, silent)
    layers = read_masked(folder, pinned=False)[0].eval().base_model.encoder
    encoder = load_encoder(signal.source, signal.revision)
    encoder.model.base_model.encoder = layers
    encoder.recent.clear()
    by_channel = {torch.nn.Linear: torch.ao.quantization.per_channel_dynamic_qconfig}
    torch.ao.quantization.quantize_dynamic(layers, by_channel, inplace=True)
    measure("int8", name, rated)


if __name__ == "__main__":
    main(*sys.argv[1:])
