"""Saving a training run as it goes, so that the same command continues it."""

import hashlib
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save
from torch import nn

from clozeplaus import settings
from clozeplaus.errors import ModelError
from clozeplaus.files import write_whole


class SavedRun:
    """`identity` is all that shapes the run: with another one, training starts afresh."""

    def __init__(
        self, name: str, identity: object, weights: nn.Module, optimiser: torch.optim.Optimizer
    ) -> None:
        digest = hashlib.sha256(repr(identity).encode()).hexdigest()[:12]
        self._path: Path = settings.current().home / "training" / f"{name}-{digest}.safetensors"
        self._weights, self._optimiser = weights, optimiser

    def restore(self) -> int:
        """Load the saved state, if any, and return how many steps it had taken."""
        if not self._path.exists():
            return 0
        try:
            state = load_file(self._path)
        except SafetensorError as error:
            raise ModelError(f"{self._path} is damaged. Delete it to start afresh.") from error
        saved = self._optimiser.state_dict()
        for key, value in state.items():
            if key.startswith("optimiser."):
                _, index, name = key.split(".")
                saved["state"].setdefault(int(index), {})[name] = value.clone()
        self._optimiser.load_state_dict(saved)
        with torch.no_grad():
            for name, parameter in self._weights.named_parameters():
                parameter.copy_(state[f"weights.{name}"])
        return int(state["done"])

    def save(self, done: int) -> None:
        state = {f"weights.{name}": one.detach() for name, one in self._weights.named_parameters()}
        for index, moments in self._optimiser.state_dict()["state"].items():
            state |= {f"optimiser.{index}.{name}": value for name, value in moments.items()}
        write_whole(self._path, save(state | {"done": torch.tensor(done)}))

    def discard(self) -> None:
        self._path.unlink(missing_ok=True)
