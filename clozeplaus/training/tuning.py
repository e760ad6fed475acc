"""Training a tuned model: its adapter on rated items, then its calibration on held-out ones."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch

from clozeplaus.datasets.contrasts import Contrast
from clozeplaus.datasets.rated import Rated, shuffled
from clozeplaus.errors import InputError, ModelError
from clozeplaus.files import write_whole
from clozeplaus.items import Item, LabelledItem
from clozeplaus.models import fitted
from clozeplaus.models.calibration import Calibration
from clozeplaus.models.contract import Signal
from clozeplaus.models.fitted import Fitted
from clozeplaus.models.seen import Seen, item_hash
from clozeplaus.models.signals.reader import Reader
from clozeplaus.models.table import BUILT_IN, HeadKind, Model
from clozeplaus.models.transformer.checkpoints import ROBERTA_LARGE, Checkpoint
from clozeplaus.models.transformer.encoder import load_encoder
from clozeplaus.models.tuned.adapter_file import adapter_bytes
from clozeplaus.progress import Progress, silent
from clozeplaus.training import fitting, recipes
from clozeplaus.training.dev_folds import learn_in_folds
from clozeplaus.training.distillation import Teachers
from clozeplaus.training.epochs import Corpus
from clozeplaus.training.learner import learn
from clozeplaus.training.networks import AdapterNetwork
from clozeplaus.training.recipes import Recipe
from clozeplaus.training.resume import SavedRun

_LEAST_ITEMS = 5


@dataclass(frozen=True)
class Trained:
    """`losses` has an entry for each step that this call took."""

    path: Path
    losses: list[float]


def hold_out(labelled: Sequence[LabelledItem]) -> tuple[list[LabelledItem], list[LabelledItem]]:
    """Four fifths of the items to train on, and the rest to calibrate on. Copies stay together."""
    mixed = shuffled(labelled)
    held = {_identity(one.item) for one in mixed[: len(mixed) // 5]}
    return (
        [one for one in mixed if _identity(one.item) not in held],
        [one for one in mixed if _identity(one.item) in held],
    )


def train(
    name: str,
    training: Sequence[LabelledItem],
    dev: Sequence[LabelledItem],
    *,
    comve: Sequence[Contrast] = (),
    near_misses: Sequence[Contrast] = (),
    backbone: str = "",
    epochs: int | None = None,
    teachers: int = 0,
    dev_folds: bool = False,
    seed: int = 0,
    progress: Progress = silent,
) -> Trained:
    """Save the model as `name` in the data folder. After an interruption, the same call goes on."""
    items, rated = [one.item for one in training], Rated.of(dev)
    _check_splits(items, rated.items)
    signal = fitting.pinned(_signal(name, backbone), progress)
    encoder = load_encoder(signal.source, signal.revision, progress)
    config = encoder.model.config
    if config.model_type not in ("roberta", "xlm-roberta", "bert"):
        raise ModelError(f"{signal.source} is a {config.model_type} model. Name a BERT or RoBERTa.")

    corpus = Corpus(items, comve, near_misses)
    if teachers:
        own = Checkpoint(signal.source, 0, signal.revision)
        faculty = Teachers(own if backbone else ROBERTA_LARGE, corpus, progress)
        corpus = replace(corpus, distilled=faculty.distilled(teachers))
    recipe = recipes.for_corpus(corpus, epochs, seed)
    torch.manual_seed(seed)
    network = AdapterNetwork(encoder, recipes.adapter_config(config.num_hidden_layers))
    run = SavedRun(name, (signal, recipe, corpus))
    losses = learn(network, corpus, recipe, run, progress, f"Training {name}")
    out_of_fold = None
    if dev_folds:
        out_of_fold = learn_in_folds(network, corpus, rated.items, recipes.DEV_FOLD, progress)
    if near_misses:
        # It goes over the ratings that were learnt last, on the scale that they had.
        if dev_folds:
            _finish(network, replace(corpus, rated=rated.items), recipes.DEV_FOLD, progress)
        else:
            _finish(network, corpus, recipe, progress)
    weights = adapter_bytes(network.adapter, signal.source, signal.revision)
    path = fitted.own_folder() / f"{name}-{hashlib.sha256(weights).hexdigest()[:8]}.safetensors"
    write_whole(path, weights)

    model = Model(name, (replace(signal, adapter=str(path)),), HeadKind.CALIBRATED)
    if out_of_fold:
        values = np.concatenate(out_of_fold)[:, None]
        items = [*items, *rated.items]
    else:
        values = Reader(rated.items, [model], progress, cached=True).values(model)
    head = Calibration.fit(values, rated.labels)
    seen = Seen.of(items, rated.items)
    result = Fitted(model, head, fitting.held_out(head, values, rated), len(items), seen=seen)
    saved = fitted.save(result)
    run.discard()
    return Trained(saved, losses)


def _finish(network: AdapterNetwork, corpus: Corpus, before: Recipe, progress: Progress) -> None:
    """Run the last stage and keep half of its change, as all of it passes more wrong fillers."""
    start = [weight.detach().clone() for weight in network.parameters()]
    mix = replace(recipes.LAST_STAGE.mix, kinds=before.mix.kinds)
    learn(network, corpus, replace(recipes.LAST_STAGE, mix=mix), None, progress, "Last stage")
    for weight, earlier in zip(network.parameters(), start, strict=True):
        weight.detach().lerp_(earlier, 0.5)


def _identity(item: Item) -> tuple[bytes, str]:
    """Different guides can share a sentence, as four do between CLAIRE's train and dev splits."""
    return item_hash(item), item.title.casefold()


def _check_splits(training: Sequence[Item], dev: Sequence[Item]) -> None:
    if min(len(training), len(dev)) < _LEAST_ITEMS:
        raise InputError(
            f"There are {len(training)} items to train on and {len(dev)} to calibrate on. "
            f"Each needs at least {_LEAST_ITEMS}; rate more items."
        )
    trained_on = set(map(_identity, training))
    if shared := [item for item in dev if _identity(item) in trained_on]:
        raise InputError(
            f"The training items overlap the calibration items: {len(shared):,} are in both, such "
            f"as “{shared[0].sentence}”. The scores would be overconfident. Remove them from one "
            "file, or leave out --dev to hold out a fifth of the items."
        )


def _signal(name: str, backbone: str) -> Signal:
    fitted.check_new_name(name)
    if name not in BUILT_IN:
        default = BUILT_IN["tuned-base"].signals[0].source
        return Signal("tuned", fitting.named_source(backbone) or default)
    if backbone or BUILT_IN[name].head is not HeadKind.CALIBRATED:
        raise InputError(f"{name} is a built-in model. Give your own another name.")
    return BUILT_IN[name].signals[0]
