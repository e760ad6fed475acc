"""Which device and precision to run in, and the low-precision layer that makes it fast."""

import ctypes
import mmap
import sys
from collections import Counter
from typing import Any

import torch
from torch import Tensor, nn

from clozeplaus import settings
from clozeplaus.errors import ModelError


def device() -> torch.device:
    present = {
        "cuda": torch.cuda.is_available(),
        "mps": torch.backends.mps.is_available(),
        "cpu": True,
    }
    name = settings.current().device
    if name == "auto":
        name = next(name for name, there in present.items() if there)
    elif not present[name]:
        raise ModelError(f"CLOZEPLAUS_DEVICE is {name}, but there is no such device. Unset it.")
    return torch.device(name)


def precision() -> torch.dtype:
    """bfloat16 only where the hardware has it: emulated, it is slower than float32."""
    name = settings.current().precision
    if name != "auto":
        return torch.bfloat16 if name == "bfloat16" else torch.float32
    if device().type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = device().type == "cpu" and _cpu_has_bfloat16()
    return torch.bfloat16 if native else torch.float32


def _cpu_has_bfloat16() -> bool:
    found = torch.cpu.get_capabilities()
    return bool(found.get("avx512_bf16") or found.get("amx_bf16"))


class HalfLinear(nn.Module):
    """A frozen linear layer that multiplies in bfloat16 and answers in its input's type.

    Sums, norms and the vocabulary head stay in float32: in bfloat16, RoBERTa's logits would be
    rounded to quarters. On a CPU the weight is laid out for oneDNN once, not at every call.
    """

    def __init__(self, source: nn.Linear, target: torch.device) -> None:
        super().__init__()
        self.in_features, self.out_features = source.in_features, source.out_features
        self.packed = target.type == "cpu" and _cpu_has_bfloat16()
        self.matrix = self._laid_out(source.weight.detach().to(target, torch.bfloat16))
        self.offset = (
            None if source.bias is None else source.bias.to(target, torch.bfloat16, copy=True)
        )
        self._transposed: Tensor | None = None

    def forward(self, inputs: Tensor) -> Tensor:
        if inputs.requires_grad:
            return _FrozenProduct.apply(inputs, self)  # type: ignore[no-any-return]
        return self.product(inputs, self.matrix, self.offset)

    def product(self, inputs: Tensor, matrix: Tensor, offset: Tensor | None) -> Tensor:
        half = inputs.to(torch.bfloat16)
        if self.packed:
            result: Tensor = torch.ops.mkldnn._linear_pointwise(
                half, matrix, offset, "none", [], ""
            )
        else:
            result = nn.functional.linear(half, matrix, offset)
        return result.to(inputs.dtype)

    def transposed(self) -> Tensor:
        if self._transposed is None:
            self._transposed = self._laid_out(self.matrix.to_dense().t().contiguous())
        return self._transposed

    def _laid_out(self, matrix: Tensor) -> Tensor:
        return torch.ops.mkldnn._reorder_linear_weight(matrix, 128) if self.packed else matrix


class _FrozenProduct(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, inputs: Tensor, layer: HalfLinear) -> Tensor:
        ctx.layer = layer
        return layer.product(inputs, layer.matrix, layer.offset)

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, None]:
        return ctx.layer.product(gradients[0], ctx.layer.transposed(), None), None


def freeze(model: nn.Module, encoder: nn.Module) -> None:
    """Ready `model` for inference; its part `encoder` gets the chosen precision."""
    model.eval().requires_grad_(False)
    target = device()
    if precision() is torch.bfloat16:
        uses = Counter(one.data_ptr() for _, one in model.named_parameters(remove_duplicate=False))
        for parent in list(encoder.modules()):
            for name, child in list(parent.named_children()):
                if type(child) is nn.Linear:
                    setattr(parent, name, HalfLinear(child, target))
                    if uses[child.weight.data_ptr()] == 1:
                        _release(child.weight)
        # What is left still points into the mapped weights file and would keep all of it resident.
        for tensor in [*model.parameters(), *model.buffers()]:
            tensor.data = tensor.data.clone()
    model.to(target)


def _release(unused: Tensor) -> None:
    """Give back its pages now. Otherwise the whole weights file stays resident beside its copy."""
    if sys.platform == "linux":
        skipped = -unused.data_ptr() % mmap.PAGESIZE
        size = max(unused.nbytes - skipped, 0) // mmap.PAGESIZE * mmap.PAGESIZE
        start = ctypes.c_void_p(unused.data_ptr() + skipped)
        ctypes.CDLL(None).madvise(start, ctypes.c_size_t(size), mmap.MADV_DONTNEED)
