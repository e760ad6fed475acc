"""Products in 8-bit integers, for x86 processors that have VNNI.

A few channels of a transformer's states are far larger than the rest, and would take up all 256
levels. Inputs and weights are therefore rotated by the same Hadamard matrix, which spreads those
channels out and leaves the product as it was (Ashkboos et al. 2024, QuaRot). Each piece and each
row of weights then has its own scale, so nothing is calibrated on sample text.
"""

import math
from functools import cache

import torch
from torch import Tensor

# Channels that are rotated together.
_BLOCK = 64
_LEVELS = 127
# oneDNN takes its inputs unsigned.
_ZERO = 128


class Int8Matrix:
    """A linear layer's weight, laid out for inputs of about `rows` pieces."""

    def __init__(self, weight: Tensor, rows: int) -> None:
        rotated = _rotated(weight)
        self._steps = _steps(rotated)[:, 0]
        levels = rotated.div_(self._steps[:, None]).round_().to(torch.int8)
        self._packed = torch.ops.onednn.qlinear_prepack(levels, [rows, weight.shape[1]])
        self._zeros = torch.zeros(len(weight), dtype=torch.long)

    def linear(self, inputs: Tensor, bias: Tensor | None) -> Tensor:
        rotated = _rotated(inputs)
        steps = _steps(rotated)
        # The half rounds, since the cast cuts off.
        levels = rotated.div_(steps).add_(_ZERO + 0.5).to(torch.uint8)
        weight = (self._packed, self._steps, self._zeros)
        sums: Tensor = torch.ops.onednn.qlinear_pointwise(
            levels, 1.0, _ZERO, *weight, None, 1.0, 0, torch.float32, "none", [], ""
        )
        return sums.mul_(steps) if bias is None else torch.addcmul(bias, sums, steps, out=sums)

    def to_dense(self) -> Tensor:
        return _rotated(self._packed.to_dense().T * self._steps[:, None])


def _rotated(rows: Tensor) -> Tensor:
    """Rotating twice gives the rows back."""
    block = math.gcd(rows.shape[-1], _BLOCK)
    return (rows.reshape(-1, block) @ _hadamard(block)).view(rows.shape)


def _steps(rows: Tensor) -> Tensor:
    largest = rows.amax(-1, keepdim=True).maximum(-rows.amin(-1, keepdim=True))
    return largest.clamp_(min=1e-20).div_(_LEVELS)


@cache
def _hadamard(size: int) -> Tensor:
    """Sylvester's construction, scaled to keep lengths."""
    if size == 1:
        return torch.ones(1, 1)
    return torch.kron(torch.tensor([[1.0, 1.0], [1.0, -1.0]]) / math.sqrt(2), _hadamard(size // 2))


@cache
def works() -> bool:
    """The two calls are private to torch, and without VNNI their sums overflow."""
    # Rotated, every level is the largest that there is.
    weight = _rotated(torch.tensor([[1.0], [-1.0], [2.0]]).expand(3, _BLOCK))
    try:
        matrix = Int8Matrix(weight, rows=3)
        pairs = [(matrix.linear(weight, None), weight @ weight.T), (matrix.to_dense(), weight)]
        return all(torch.allclose(found, wanted, atol=0.01) for found, wanted in pairs)
    except Exception:
        return False
