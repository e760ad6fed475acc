"""An adapter as a safetensors file, with its shape and its backbone in the metadata."""

import json
from dataclasses import asdict
from functools import lru_cache
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save

from clozeplaus.errors import ModelError
from clozeplaus.models.transformer.encoder import Encoder
from clozeplaus.models.tuned.adapter import Adapter, AdapterConfig


def adapter_bytes(adapter: Adapter, backbone: str, revision: str) -> bytes:
    """In float16, which halves the file."""
    weights = {name: value.cpu().half() for name, value in adapter.state_dict().items()}
    # One entry, because the order of several would differ from run to run.
    about = {"shape": asdict(adapter.shape), "backbone": backbone, "revision": revision}
    return save(weights, {"clozeplaus": json.dumps(about)})


@lru_cache(maxsize=8)
def load_adapter(path: Path, encoder: Encoder) -> Adapter:
    """A file's name holds a digest of its content, so the cache cannot go stale."""
    try:
        with safe_open(path, "pt") as file:
            shape = AdapterConfig(**json.loads(file.metadata()["clozeplaus"])["shape"])
            names = file.keys()
            weights = {name: file.get_tensor(name) for name in names}
        # Built without random numbers, so that loading never disturbs a seeded run.
        with torch.device("meta"):
            adapter = Adapter(encoder.model.config, shape)
        adapter.load_state_dict(weights, assign=True)
    except (OSError, SafetensorError, KeyError, TypeError, RuntimeError) as error:
        raise ModelError(f"{path} is missing or damaged. Train the model again.") from error
    adapter.to(encoder.model.device, torch.float32).eval().requires_grad_(False)
    adapter.layers.to(encoder.dtype)
    return adapter
