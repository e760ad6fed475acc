"""Readying a pretrained model for speed: linear layers that never change can be laid out once."""

from collections import Counter
from functools import cache
from typing import Any

import torch
from torch import Tensor, nn

from clozeplaus.models.transformer import hardware
from clozeplaus.models.transformer.int8 import Int8Matrix
from clozeplaus.models.transformer.mapped_files import MappedFiles

_TYPICAL_ROWS = 128  # oneDNN chooses a layout for inputs of about this many pieces
# Laying out a large model takes seconds and then saves a twentieth of each pass, so a process that
# scores one text should not wait for it.
_CALLS_BEFORE_LAYOUT = 3


class FrozenLinear(nn.Module):
    """Multiplies in `dtype` and answers in its input's type.

    On x86 it calls oneDNN with a weight that is laid out once, not at every call. A `tied` weight
    stays as it is, since a copy of the vocabulary would cost more memory than it saves time.
    """

    def __init__(
        self, source: nn.Linear, dtype: torch.dtype, mapped: MappedFiles, *, tied: bool
    ) -> None:
        super().__init__()
        self.in_features, self.out_features = source.in_features, source.out_features
        self.in_int8, floats = dtype is torch.int8, hardware.floats_of(dtype)
        self.onednn = _uses_onednn(floats)
        weight, bias = source.weight.detach(), source.bias
        self.matrix: Tensor | Int8Matrix = weight
        self.bias = None if bias is None else bias.to(hardware.device(), floats, copy=True)
        self._mapped = mapped
        self._calls, self._awaits_layout = 0, self.onednn and not tied
        self._transposed: Tensor | Int8Matrix | None = None
        converted = weight.to(hardware.device(), floats)
        if tied:
            self.matrix = converted
        elif converted is not weight or self.in_int8:
            self._replace(converted)

    @property
    def weight(self) -> Tensor:
        return self.matrix.to_dense()

    def forward(self, inputs: Tensor) -> Tensor:
        if self._awaits_layout:
            self._calls += 1
            # For a single row, the two layouts differ in the last digits of the result.
            if self._calls > _CALLS_BEFORE_LAYOUT or inputs.numel() == self.in_features:
                self._replace(self.weight)
        if inputs.requires_grad:
            return _FrozenProduct.apply(inputs, self)  # type: ignore[no-any-return]
        return self.product(inputs, self.matrix, self.bias)

    def product(self, inputs: Tensor, matrix: Tensor | Int8Matrix, bias: Tensor | None) -> Tensor:
        if isinstance(matrix, Int8Matrix):
            return matrix.linear(inputs, bias)
        own = inputs.to(matrix.dtype)
        multiply = _onednn_linear if self.onednn else nn.functional.linear
        return multiply(own, matrix, bias).to(inputs.dtype)

    def transposed(self) -> Tensor | Int8Matrix:
        if self._transposed is None:
            self._transposed = self._laid_out(self.weight.t().contiguous())
        return self._transposed

    def _replace(self, matrix: Tensor) -> None:
        old, self.matrix, self._awaits_layout = self.weight, self._laid_out(matrix), False
        # Otherwise the whole weights file stays resident beside its copy.
        self._mapped.release(old.data_ptr(), old.nbytes)

    def _laid_out(self, matrix: Tensor) -> Tensor | Int8Matrix:
        if self.in_int8:
            return Int8Matrix(matrix, _TYPICAL_ROWS)
        return _onednn_layout(matrix) if self.onednn else matrix


class _FrozenProduct(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, inputs: Tensor, layer: FrozenLinear) -> Tensor:
        ctx.layer = layer
        return layer.product(inputs, layer.matrix, layer.bias)

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, None]:
        return ctx.layer.product(gradients[0], ctx.layer.transposed(), None), None


def freeze(model: Any) -> None:
    """Ready `model` for inference, with its encoder's products in the chosen precision.

    Sums, norms and the vocabulary head stay in float32: in bfloat16, RoBERTa's logits would be
    rounded to quarters.
    """
    model.eval().requires_grad_(False)
    mapped = MappedFiles()
    uses = Counter(one.data_ptr() for _, one in model.named_parameters(remove_duplicate=False))
    encoder, vocabulary = set(model.base_model.modules()), model.get_output_embeddings()
    for parent in list(model.modules()):
        for name, child in list(parent.named_children()):
            dtype = hardware.precision() if child in encoder else torch.float32
            gains = dtype is not torch.float32 or _uses_onednn(dtype)
            if type(child) is nn.Linear and gains and (child in encoder or child is vocabulary):
                tied = uses[child.weight.data_ptr()] > 1
                setattr(parent, name, FrozenLinear(child, dtype, mapped, tied=tied))
                if not tied:
                    del child.weight
    model.to(hardware.device())


def _uses_onednn(dtype: torch.dtype) -> bool:
    return hardware.has_onednn(dtype) and _onednn_calls_work(dtype)


@cache
def _onednn_calls_work(dtype: torch.dtype) -> bool:
    """The two calls are private to torch, so another version may lack them or mean otherwise."""
    matrix = (torch.arange(48.0).reshape(6, 8) % 5).to(dtype)
    inputs, bias = matrix[None, :3], matrix[:, 0].contiguous()
    try:
        laid_out = _onednn_layout(matrix)
        result = _onednn_linear(inputs, laid_out, bias)
        expected = nn.functional.linear(inputs, matrix, bias)
        return torch.equal(result, expected) and torch.equal(laid_out.to_dense(), matrix)
    except Exception:
        return False


def _onednn_layout(matrix: Tensor) -> Tensor:
    laid_out: Tensor = torch.ops.mkldnn._reorder_linear_weight(matrix, _TYPICAL_ROWS)
    return laid_out


def _onednn_linear(inputs: Tensor, matrix: Tensor, bias: Tensor | None) -> Tensor:
    result: Tensor = torch.ops.mkldnn._linear_pointwise(inputs, matrix, bias, "none", [], "")
    return result
