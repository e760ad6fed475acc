"""Training a tuned model: its adapter on rated items, then its calibration on held-out ones."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from safetensors.torch import load

from clozeplaus.datasets.rated import Rated, shuffled
from clozeplaus.errors import InputError, ModelError
from clozeplaus.files import write_whole
from clozeplaus.items import Item, LabelledItem
from clozeplaus.models import fitted
from clozeplaus.models.calibration import Calibration
from clozeplaus.models.contract import Signal
from clozeplaus.models.fitted import Fitted
from clozeplaus.models.seen import Seen
from clozeplaus.models.signals.reader import Reader
from clozeplaus.models.table import BUILT_IN, HeadKind, Model
from clozeplaus.models.transformer.encoder import load_encoder
from clozeplaus.models.tuned.adapter_file import adapter_bytes
from clozeplaus.progress import Progress, silent
from clozeplaus.training import fitting
from clozeplaus.training.learner import Learner, schedule, trunk_of
from clozeplaus.training.recipes import stages
from clozeplaus.training.resume import SavedRun

_SAVE_EVERY = 25
_LEAST_ITEMS = 5


@dataclass(frozen=True)
class Trained:
    """`losses` has an entry for each step that this call took."""

    path: Path
    losses: list[float]


def hold_out(labelled: Sequence[LabelledItem]) -> tuple[list[LabelledItem], list[LabelledItem]]:
    """Four fifths of the items to train on, and the rest to calibrate on."""
    mixed = shuffled(labelled)
    return mixed[len(mixed) // 5 :], mixed[: len(mixed) // 5]


def train(
    name: str,
    training: Sequence[LabelledItem],
    dev: Sequence[LabelledItem],
    *,
    backbone: str = "",
    epochs: int | None = None,
    seed: int = 0,
    progress: Progress = silent,
) -> Trained:
    """Save the model as `name` in the data folder. After an interruption, the same call goes on."""
    if min(len(training), len(dev)) < _LEAST_ITEMS:
        raise InputError(
            f"There are {len(training)} items to train on and {len(dev)} to calibrate on. "
            f"Each needs at least {_LEAST_ITEMS}; rate more items."
        )
    signal = fitting.pinned(_signal(name, backbone), progress)
    items = [one.item for one in training]
    weights, losses = _train_adapter(name, signal, items, epochs, seed, progress)
    path = fitted.own_folder() / f"{name}-{hashlib.sha256(weights).hexdigest()[:8]}.safetensors"
    write_whole(path, weights)

    model = Model(name, (replace(signal, adapter=str(path)),), HeadKind.CALIBRATED)
    rated = Rated.of(dev)
    values = Reader(rated.items, [model], progress, cached=True).values(model)
    head = Calibration.fit(values, rated.labels)
    seen = Seen.of(items, rated.items)
    result = Fitted(model, head, fitting.held_out(head, values, rated), len(items), seen=seen)
    return Trained(fitted.save(result), losses)


def _signal(name: str, backbone: str) -> Signal:
    fitted.check_new_name(name)
    if name not in BUILT_IN:
        default = BUILT_IN["tuned-base"].signals[0].source
        return Signal("tuned", fitting.named_source(backbone) or default)
    if backbone or BUILT_IN[name].head is not HeadKind.CALIBRATED:
        raise InputError(f"{name} is a built-in model. Give your own another name.")
    return BUILT_IN[name].signals[0]


def _train_adapter(
    name: str, signal: Signal, items: list[Item], epochs: int | None, seed: int, progress: Progress
) -> tuple[bytes, list[float]]:
    encoder = load_encoder(signal.source, signal.revision, progress)
    config = encoder.model.config
    if config.model_type not in ("roberta", "xlm-roberta", "bert"):
        raise ModelError(f"{signal.source} is a {config.model_type} model. Name a BERT or RoBERTa.")
    weights, losses, runs = b"", [], []
    for number, recipe in enumerate(stages(config.num_hidden_layers, epochs, seed), 1):
        batches = schedule(encoder, items, recipe)
        learner = Learner(encoder, items, recipe, len(batches))
        if weights:
            learner.adapter.load_state_dict(load(weights))
        run = SavedRun(name, (signal, recipe, epochs, items), learner.adapter, learner.optimiser)
        runs.append(run)
        learner.done = run.restore()
        for batch in batches[learner.done :]:
            losses.append(learner.step(batch, trunk_of(encoder, batch)))
            if (len(batches) - learner.done) % min(_SAVE_EVERY, len(batches) // 10 + 1) == 0:
                run.save(learner.done)
            progress(f"Training {name}, stage {number} of 2", learner.done, len(batches))
        weights = adapter_bytes(learner.adapter, signal.source, signal.revision)
    for run in runs:
        run.discard()
    return weights, losses
