"""Training a tuned model: its adapter on rated items, then its calibration on held-out ones."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch

from clozeplaus.analysis.correlation import spearman
from clozeplaus.datasets.contrasts import Contrast
from clozeplaus.datasets.rated import Rated, shuffled
from clozeplaus.errors import InputError, ModelError
from clozeplaus.files import write_whole
from clozeplaus.items import Item, LabelledItem
from clozeplaus.models import fitted
from clozeplaus.models.calibration import Calibration
from clozeplaus.models.contract import Signal
from clozeplaus.models.fitted import Fitted
from clozeplaus.models.scale import Floats
from clozeplaus.models.seen import Seen, item_hash
from clozeplaus.models.table import BUILT_IN, HeadKind, Model, lineup
from clozeplaus.models.transformer.bert import MODEL_TYPES
from clozeplaus.models.transformer.checkpoints import ROBERTA_LARGE, Checkpoint
from clozeplaus.models.transformer.encoder import load_encoder
from clozeplaus.models.tuned.adapter import adapter_bytes, load_adapter
from clozeplaus.phrases import counted
from clozeplaus.progress import Progress, silent
from clozeplaus.training import fitting, recipes
from clozeplaus.training.distillation import Distillation
from clozeplaus.training.epochs import Corpus
from clozeplaus.training.learning import Gain
from clozeplaus.training.loop import AdapterNetwork, SavedRun, learn, learn_in_folds

_LEAST_ITEMS = 5
# Fewer held-out items would give a worse calibration than the one that the start has.
_LEAST_TO_RECALIBRATE = 100


@dataclass(frozen=True)
class Trained:
    """`losses` has an entry for each step that this call took. `quality` is a sentence."""

    path: Path
    losses: list[float]
    quality: str


def default_start(name: str) -> str:
    """The model that training on one's own items goes on from."""
    return name if name in BUILT_IN else lineup()[0]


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
    start: str = "",
    backbone: str = "",
    epochs: int | None = None,
    teachers: int = 0,
    dev_folds: bool = False,
    seed: int = 0,
    progress: Progress = silent,
) -> Trained:
    """Save the model as `name` in the data folder. After an interruption, the same call goes on.

    It goes on from the tuned model `start`, or else begins a new adapter on `backbone`.
    """
    items, rated = [one.item for one in training], Rated.of(dev)
    _check_splits(items, rated.items, least_held=1 if start else _LEAST_ITEMS)
    signal, base = _signal(name, backbone), _start(name, start, backbone)
    signal = base.model.signals[0] if base else fitting.pinned(signal, progress)
    network = _network(signal, seed, progress)
    before = np.concatenate(network.predict(rated.items)) if base else None

    corpus = Corpus(items, comve, near_misses)
    if teachers:
        own = Checkpoint(signal.source, 0, signal.revision) if backbone else ROBERTA_LARGE
        corpus = replace(corpus, distilled=Distillation(own, corpus, progress).distilled(teachers))
    recipe = recipes.for_corpus(corpus, epochs, seed, continued=base is not None)
    run = SavedRun(name, (signal, recipe, corpus))
    losses = learn(network, corpus, recipe, run, progress, f"Training {name}")
    after = None
    if dev_folds:
        recipe, items = recipes.DEV_FOLD, [*items, *rated.items]
        after = learn_in_folds(network, corpus, rated.items, recipe, progress)
        corpus = replace(corpus, rated=rated.items)
    if near_misses and not base:
        # It goes over the ratings that were learnt last, on the scale that they had.
        mix = replace(recipes.LAST_STAGE.mix, kinds=recipe.mix.kinds)
        learn(network, corpus, replace(recipes.LAST_STAGE, mix=mix), None, progress, "Last stage")
    after = after or network.predict(rated.items)

    weights = adapter_bytes(network.adapter, signal.source, signal.revision)
    digest = hashlib.sha256(weights).hexdigest()
    path = fitted.own_folder() / f"{name}-{digest[:8]}.safetensors"
    write_whole(path, weights)
    model = Model(name, (replace(signal, adapter=str(path)),), HeadKind.CALIBRATED)
    values = np.concatenate(after)
    if base and len(dev) < _LEAST_TO_RECALIBRATE:
        # With a key of its own, it is not blended as if its scores were the start's.
        head, held_out, seen = (
            base.head,
            replace(base.held_out, key=digest[:16]),
            Seen.of(items, ()),
        )
    else:
        head = Calibration.fit(values[:, None], rated.labels)
        held_out, seen = fitting.held_out(head, values[:, None], rated), Seen.of(items, rated.items)
    known = base.seen.training if base else frozenset()
    seen = replace(seen, training=seen.training | known)
    saved = fitted.save(Fitted(model, head, held_out, len(items), seen=seen))
    run.discard()
    return Trained(saved, losses, _quality(rated, before, values, known))


def _start(name: str, start: str, backbone: str) -> Fitted | None:
    if not start:
        return None
    if backbone:
        raise InputError("A model keeps the backbone of its start. Give --start or --backbone.")
    found = fitted.find(start)
    if found is None or found.model.head is not HeadKind.CALIBRATED:
        raise InputError(f"{start} is not a tuned model. Start from one, such as {lineup()[0]}.")
    if name in BUILT_IN and start != name:
        raise InputError(f"{name} can start only from itself. Give your model another name.")
    return found


def _network(signal: Signal, seed: int, progress: Progress) -> AdapterNetwork:
    """With the weights of the signal's adapter, if it has one."""
    encoder = load_encoder(signal.source, signal.revision, progress)
    config = encoder.model.config
    if config.model_type not in MODEL_TYPES:
        raise ModelError(f"{signal.source} is a {config.model_type} model. Name a BERT or RoBERTa.")
    torch.manual_seed(seed)
    if not signal.adapter:
        return AdapterNetwork(encoder, recipes.adapter_config(config.num_hidden_layers))
    trained = load_adapter(Path(signal.adapter), encoder)
    network = AdapterNetwork(encoder, trained.shape)
    network.adapter.load_state_dict(trained.state_dict())
    return network


def _quality(rated: Rated, before: Floats | None, after: Floats, known: frozenset[bytes]) -> str:
    """On the held-out items, but for those that the start was trained on."""
    new = np.array([item_hash(item) not in known for item in rated.items])[rated.item_index]
    gold, items, after = rated.gold[new], rated.item_index[new], after[new]
    found = spearman(after, gold) if new.any() else None
    if found is None:
        return "Its quality is unknown: no held-out items are new to it and differ in rating."
    if before is not None:
        with suppress(InputError):
            return str(Gain.of(gold, before[new], after, items))
    held = counted(len(set(items)), "sentence")
    return f"On {held} that it had not learnt from, Spearman with the ratings is {found:.3f}."


def _identity(item: Item) -> tuple[bytes, str]:
    """Different guides can share a sentence, as four do between CLAIRE's train and dev splits."""
    return item_hash(item), item.title.casefold()


def _check_splits(training: Sequence[Item], dev: Sequence[Item], least_held: int) -> None:
    if len(training) < _LEAST_ITEMS or len(dev) < least_held:
        raise InputError(
            f"There are {len(training)} items to train on and {len(dev)} to hold out. "
            f"It takes at least {_LEAST_ITEMS} and {least_held}; rate more items."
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
