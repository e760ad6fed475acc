"""Which device and precision to run in."""

import torch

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
        native = has_onednn(torch.bfloat16)
    return torch.bfloat16 if native else torch.float32


def has_onednn(dtype: torch.dtype) -> bool:
    """Whether the device is an x86 processor with the instructions for fast products in `dtype`."""
    wanted = ("avx512_bf16", "amx_bf16") if dtype is torch.bfloat16 else ("avx2",)
    found = torch.cpu.get_capabilities() if torch.backends.mkldnn.is_available() else {}
    return device().type == "cpu" and any(map(found.get, wanted))
