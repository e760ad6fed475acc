"""Which device and precision to run in."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache

import torch

from clozeplaus import settings
from clozeplaus.errors import ModelError
from clozeplaus.models.resources import COMPUTE_LOCK
from clozeplaus.models.transformer import int8

_CARDS = ("cuda", "mps")
# The preferred precision first.
_INSTRUCTIONS = {
    torch.bfloat16: ("avx512_bf16", "amx_bf16"),
    torch.int8: ("avx512_vnni", "avx_vnni"),
}
_processor_only = ContextVar("processor_only", default=False)
_float32_only = ContextVar("float32_only", default=False)


def device() -> torch.device:
    """With `auto`, a graphics card that works, or else the processor."""
    name = "cpu" if _processor_only.get() else settings.current().device
    if name == "auto":
        name = next((card for card in _CARDS if _is_present(card) and not _fault(card)), "cpu")
    elif name != "cpu" and not _is_present(name):
        raise ModelError(f"CLOZEPLAUS_DEVICE is {name}, but there is no such device. Unset it.")
    elif name != "cpu" and _fault(name):
        raise ModelError(
            f"CLOZEPLAUS_DEVICE is {name}, but it failed a test: {_fault(name)}. Unset it."
        )
    return torch.device(name)


def note() -> str:
    """Why `auto` passed over a graphics card, if it did."""
    if settings.current().device != "auto" or device().type != "cpu":
        return ""
    return " ".join(
        f"The graphics card ({card}) failed a test, so the models run on the processor: "
        f"{_fault(card)}. CLOZEPLAUS_DEVICE=cpu turns this note off."
        for card in _CARDS
        if _is_present(card)
    )


def is_out_of_memory(error: RuntimeError) -> bool:
    """Of a graphics card. MPS, and CUDA's own libraries, raise a plain RuntimeError."""
    return device().type != "cpu" and "out of memory" in str(error).lower()


@contextmanager
def on_processor() -> Iterator[None]:
    """Give the card its memory back, and choose the processor in this thread meanwhile."""
    gc.collect()
    getattr(torch, device().type).empty_cache()
    token = _processor_only.set(True)
    try:
        yield
    finally:
        _processor_only.reset(token)


@contextmanager
def in_float32() -> Iterator[None]:
    """Choose float32 in this thread meanwhile, whatever the setting and the hardware."""
    token = _float32_only.set(True)
    try:
        yield
    finally:
        _float32_only.reset(token)


def _is_present(card: str) -> bool:
    return bool(torch.cuda.is_available() if card == "cuda" else torch.backends.mps.is_available())


@cache
def _fault(card: str) -> str:
    """A card that this build of torch has no kernels for still counts as available."""
    try:
        with COMPUTE_LOCK:
            ones = torch.ones(8, 8, device=card)
            total = float((ones @ ones).softmax(-1).sum())
    except Exception as error:
        return str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__
    return "" if round(total) == 8 else "it computed a wrong result"


def precision() -> torch.dtype:
    """bfloat16 or else int8, where the hardware has it: emulated, it is slower than float32."""
    name = "float32" if _float32_only.get() else settings.current().precision
    if name == "int8" and not has_onednn(torch.int8):
        raise ModelError(
            "CLOZEPLAUS_PRECISION is int8, which needs the models to run on an x86 processor with "
            "VNNI, and a recent version of torch. Unset it."
        )
    if name != "auto":
        chosen: torch.dtype = getattr(torch, name)
        return chosen
    if device().type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
        return torch.bfloat16 if native else torch.float32
    return next(filter(has_onednn, _INSTRUCTIONS), torch.float32)


def floats_of(precision: torch.dtype) -> torch.dtype:
    """The type of what goes into and comes out of a product in this precision."""
    return precision if precision.is_floating_point else torch.float32


def is_coarse_processor() -> bool:
    """Whether the models run on the processor in bfloat16 or int8."""
    return device().type == "cpu" and precision() is not torch.float32


def has_onednn(dtype: torch.dtype) -> bool:
    """Whether the device is an x86 processor with the instructions for fast products in `dtype`."""
    if device().type != "cpu" or not torch.backends.mkldnn.is_available():
        return False
    if dtype not in _INSTRUCTIONS:
        return torch.backends.cpu.get_cpu_capability() in ("AVX2", "AVX512")
    return has_instructions(*_INSTRUCTIONS[dtype]) and (dtype is not torch.int8 or int8.works())


def has_instructions(*names: str) -> bool:
    """Whether the processor has any of them. Older versions of torch cannot tell."""
    found: dict[str, object] = getattr(torch.cpu, "get_capabilities", dict)()
    return any(map(found.get, names))
