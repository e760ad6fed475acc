"""What int8 would cost and save: ratings and processor time against the precision in force.

    python -m benchmarks.int8 [ITEMS]

Each piece is scaled by its own maximum, after outlier channels are moved into the weights
(SmoothQuant, Xiao et al. 2023). ONEDNN_MAX_CPU_ISA=AVX512_CORE_VNNI with
CLOZEPLAUS_PRECISION=float32 stands in for a processor that has int8 and no bfloat16.
"""

import sys
import time
from statistics import median

import numpy as np
import torch
from torch import Tensor, nn

from clozeplaus import scoring
from clozeplaus.analysis.correlation import spearman
from clozeplaus.datasets import claire
from clozeplaus.datasets.rated import Rated, shuffled
from clozeplaus.items import Item
from clozeplaus.models.table import tuned_encoder
from clozeplaus.models.transformer.frozen import FrozenLinear
from clozeplaus.progress import silent

MODEL = "tuned-large"


class Switchable(nn.Module):
    """Passes through `frozen`, noting each channel's largest input, until `quantise` is called."""

    in_int8 = False

    def __init__(self, frozen: FrozenLinear) -> None:
        super().__init__()
        self.frozen, self.largest = frozen, torch.full((frozen.in_features,), 1e-3)
        self.matrix: Tensor | None = None

    def quantise(self) -> None:
        weight = self.frozen.weight.float()
        self.shrink = (weight.abs().amax(0) / self.largest).sqrt()
        weight = weight / self.shrink
        self.steps = weight.abs().amax(1) / 127
        self.matrix = (weight / self.steps[:, None]).round().to(torch.int8)

    def forward(self, inputs: Tensor) -> Tensor:
        if self.matrix is None:
            self.largest = self.largest.maximum(inputs.abs().amax(0))
        if self.matrix is None or not self.in_int8:
            exact: Tensor = self.frozen(inputs)
            return exact
        smooth = inputs * self.shrink
        steps = smooth.abs().amax(1, keepdim=True) / 127
        sums = torch._int_mm(self.matrix, smooth.div_(steps).round_().to(torch.int8).T)
        sums = sums.T.contiguous() * steps
        assert self.frozen.bias is not None
        return torch.addcmul(self.frozen.bias, sums, self.steps).to(inputs.dtype)


def main(count: int) -> None:
    encoder = tuned_encoder(MODEL, silent)
    layers = []
    for parent in list(encoder.model.base_model.modules()):
        for name, child in list(parent.named_children()):
            if isinstance(child, FrozenLinear):
                layers.append(Switchable(child))
                setattr(parent, name, layers[-1])

    def rate(item: Item, *, in_int8: bool) -> tuple[list[float | None], float]:
        encoder.recent.clear()
        Switchable.in_int8, start = in_int8, time.process_time()
        [result] = scoring.score_items([item], [MODEL])
        return [one.models[MODEL].raw for one in result.fillers], time.process_time() - start

    for one in shuffled(claire.load("train"))[:8]:
        rate(one.item, in_int8=False)
    for layer in layers:
        layer.quantise()
    rated = Rated.of(shuffled(claire.load("dev"))[:count])
    turns = [[rate(item, in_int8=one) for one in (False, True)] for item in rated.items]
    ratings = []
    for label, own in zip((encoder.dtype, "int8"), zip(*turns, strict=True), strict=True):
        ratings.append(np.concatenate([raw for raw, _ in own]))
        each = median(seconds for _, seconds in own)
        print(f"{label}: Spearman {spearman(ratings[-1], rated.gold):.4f}, {each * 1000:.0f} ms")
    error = np.sqrt(np.mean((ratings[0] - ratings[1]) ** 2))
    print(f"difference in ratings: {error:.3f}; their correlation: {spearman(*ratings):.4f}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 100)
