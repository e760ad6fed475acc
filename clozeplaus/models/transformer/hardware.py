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

_CARDS = ("cuda", "mps")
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
    """bfloat16 only where the hardware has it: emulated, it is slower than float32."""
    name = "float32" if _float32_only.get() else settings.current().precision
    if name != "auto":
        return torch.bfloat16 if name == "bfloat16" else torch.float32
    if device().type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = has_onednn(torch.bfloat16)
    return torch.bfloat16 if native else torch.float32


def is_coarse_processor() -> bool:
    """Whether the models run on the processor in bfloat16."""
    return device().type == "cpu" and precision() is torch.bfloat16


def has_onednn(dtype: torch.dtype) -> bool:
    """Whether the device is an x86 processor with the instructions for fast products in `dtype`."""
    if device().type != "cpu" or not torch.backends.mkldnn.is_available():
        return False
    if dtype is not torch.bfloat16:
        return torch.backends.cpu.get_cpu_capability() in ("AVX2", "AVX512")
    # Older versions of torch cannot tell.
    found: dict[str, object] = getattr(torch.cpu, "get_capabilities", dict)()
    return bool(found.get("avx512_bf16") or found.get("amx_bf16"))
