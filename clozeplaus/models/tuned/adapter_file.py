"""An adapter as a safetensors file, with its shape and its backbone in the metadata."""

import json
from dataclasses import asdict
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


def load_adapter(path: Path, encoder: Encoder) -> Adapter:
    try:
        with safe_open(path, "pt") as file:
            shape = AdapterConfig(**json.loads(file.metadata()["clozeplaus"])["shape"])
            names = file.keys()
            weights = {name: file.get_tensor(name) for name in names}
        # Its initial numbers are thrown away, and drawing them must not disturb a seeded run.
        with torch.random.fork_rng(devices=[]):
            adapter = Adapter(encoder.model.config, shape)
        adapter.load_state_dict(weights, assign=True)
    except (OSError, SafetensorError, KeyError, TypeError, RuntimeError) as error:
        raise ModelError(f"{path} is missing or damaged. Train the model again.") from error
    adapter.to(encoder.model.device, torch.float32).eval().requires_grad_(False)
    adapter.layers.to(encoder.dtype)
    return adapter
