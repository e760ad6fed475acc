"""Saving a training run as it goes, so that the same command continues it."""

import hashlib
import time
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save
from torch import nn
from torch.optim import Optimizer

from clozeplaus import settings
from clozeplaus.errors import ModelError
from clozeplaus.files import write_whole

_SECONDS_BETWEEN_SAVES = 120


def work_file(name: str, identity: object, suffix: str) -> Path:
    """`identity` is all that shapes the file's content: with another one, work starts afresh."""
    digest = hashlib.sha256(repr(identity).encode()).hexdigest()[:12]
    return settings.current().home / "training" / f"{name}-{digest}{suffix}"


class SavedRun:
    def __init__(self, name: str, identity: object) -> None:
        self._path = work_file(name, identity, ".safetensors")
        self._saved_at = time.monotonic()

    def restore(self, weights: nn.Module, optimiser: Optimizer) -> int:
        """Load the saved state, if any, and return how many steps it had taken."""
        if not self._path.exists():
            return 0
        try:
            state = load_file(self._path)
        except SafetensorError as error:
            raise ModelError(f"{self._path} is damaged. Delete it to start afresh.") from error
        saved = optimiser.state_dict()
        for key, value in state.items():
            if key.startswith("optimiser."):
                _, index, name = key.split(".")
                saved["state"].setdefault(int(index), {})[name] = value.clone()
        optimiser.load_state_dict(saved)
        with torch.no_grad():
            for name, parameter in weights.named_parameters():
                parameter.copy_(state[f"weights.{name}"])
        return int(state["done"])

    def is_due(self) -> bool:
        return time.monotonic() - self._saved_at > _SECONDS_BETWEEN_SAVES

    def save(self, weights: nn.Module, optimiser: Optimizer, done: int) -> None:
        state = {f"weights.{name}": one.detach() for name, one in weights.named_parameters()}
        for index, moments in optimiser.state_dict()["state"].items():
            state |= {f"optimiser.{index}.{name}": value for name, value in moments.items()}
        write_whole(self._path, save(state | {"done": torch.tensor(done)}))
        self._saved_at = time.monotonic()

    def discard(self) -> None:
        self._path.unlink(missing_ok=True)
