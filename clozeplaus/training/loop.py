"""Training one adapter by one recipe: its batches, its loss, its saves and its folds."""

import hashlib
import random
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save
from torch import Tensor, nn
from torch.optim import Optimizer

from clozeplaus import settings
from clozeplaus.datasets.rated import folds_by_article
from clozeplaus.errors import ModelError
from clozeplaus.files import write_whole
from clozeplaus.items import Item
from clozeplaus.models.transformer import hardware
from clozeplaus.models.transformer.encoder import Encoder
from clozeplaus.models.transformer.passage import Passage
from clozeplaus.models.transformer.tokenizer import Window, WindowTokenizer
from clozeplaus.models.transformer.trunk import run_trunk
from clozeplaus.models.tuned.adapter import Adapter, AdapterConfig
from clozeplaus.progress import Progress, silent
from clozeplaus.training.augmentation import TrainingExample
from clozeplaus.training.epochs import Corpus, Mix, epoch

FOLDS = 5
_WARM_UP_SHARE = 0.06
# The weight of the pairwise ranking loss beside the squared error.
_RANKING_WEIGHT = 0.5
_SECONDS_BETWEEN_SAVES = 120
_DROPOUT = 0.1
# About what an item's branches add to its length, in pieces.
_BRANCH_PIECES = 30


@dataclass(frozen=True)
class Encoded:
    window: Window
    fillers: list[list[int]]


# Most items come up again in every epoch.
@lru_cache(maxsize=200_000)
def encode(tokenizer: WindowTokenizer, item: Item) -> Encoded:
    passage = Passage.of(item)
    fillers = [tokenizer.filler(passage, filler) for filler in item.fillers]
    return Encoded(tokenizer.window(passage), fillers)


class AdapterNetwork(nn.Module):
    """An adapter on its frozen encoder. Only the adapter's weights are its own."""

    def __init__(self, encoder: Encoder, config: AdapterConfig) -> None:
        super().__init__()
        self.encoder, self.tokenizer = encoder, encoder.tokenizer
        self.adapter = Adapter(encoder.model.config, config, _DROPOUT).to(encoder.model.device)

    def forward(self, batch: Sequence[Encoded]) -> Tensor:
        """Each filler's uncalibrated rating."""
        trunk = run_trunk(self.encoder, [item.window for item in batch], remember=True)
        ratings: Tensor = self.adapter(self.encoder, trunk, [item.fillers for item in batch])
        return ratings

    def batches(
        self, items: Sequence[Encoded], pieces: int | None, rng: random.Random
    ) -> list[list[int]]:
        """Indices in shuffled batches of about so many pieces, each of items of about one length.

        With no `pieces`, batches are as large as suits a pass without gradients.
        """
        pieces = pieces or (8192 if hardware.device().type == "cpu" else 32_768)
        lengths = [len(item.window.left) + len(item.window.right) for item in items]
        batches: list[list[int]] = [[]]
        filled = 0
        for at in sorted(range(len(items)), key=lambda at: lengths[at] + rng.uniform(0, 6)):
            size = lengths[at] + _BRANCH_PIECES
            if filled and filled + size > pieces:
                batches.append([])
                filled = 0
            batches[-1].append(at)
            filled += size
        rng.shuffle(batches)
        return batches

    @torch.no_grad()
    def predict(self, items: Sequence[Item]) -> list[list[float]]:
        """For each item, its fillers' uncalibrated ratings."""
        self.eval()
        encoded = [encode(self.tokenizer, item) for item in items]
        ratings: list[list[float]] = [[] for _ in items]
        for batch in self.batches(encoded, None, random.Random(0)):
            flat = self([encoded[at] for at in batch]).cpu()
            sizes = [len(items[at].fillers) for at in batch]
            for at, own in zip(batch, flat.split(sizes), strict=True):
                ratings[at] = own.tolist()
        return ratings


Batch = list[tuple[TrainingExample, Encoded]]


@dataclass(frozen=True)
class Recipe:
    """`batch_pieces` sizes a batch in word pieces; a CLAIRE item has about 135.

    `kept` is the share of the change in the weights that stays at the end.
    """

    mix: Mix
    epochs: int
    learning_rate: float
    batch_pieces: int
    seed: int = 0
    kept: float = 1.0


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


def learn(
    network: AdapterNetwork,
    corpus: Corpus,
    recipe: Recipe,
    run: SavedRun | None = None,
    progress: Progress = silent,
    label: str = "Training",
) -> list[float]:
    """Train in place, going on from `run` if it was saved. Returns each new step's loss."""
    batches = _schedule(network, corpus, recipe)
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.01, fused=True)
    losses, start = [], [weight.detach().clone() for weight in network.parameters()]
    network.train()
    for step in range(run.restore(network, optimiser) if run else 0, len(batches)):
        torch.manual_seed(recipe.seed * 1_000_003 + step)
        rise = (step + 1) / (_WARM_UP_SHARE * len(batches))
        optimiser.param_groups[0]["lr"] = recipe.learning_rate * min(rise, 1 - step / len(batches))
        examples, encoded = zip(*batches[step], strict=True)
        loss = _loss(network(encoded), examples)
        optimiser.zero_grad()
        torch.autograd.backward(loss)
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimiser.step()
        losses.append(loss.detach())
        if run and run.is_due():
            run.save(network, optimiser, step + 1)
        progress(label, step + 1, len(batches))
    for weight, earlier in zip(network.parameters(), start, strict=True):
        weight.detach().lerp_(earlier, 1 - recipe.kept)
    return [float(loss) for loss in losses]


def learn_in_folds(
    network: AdapterNetwork,
    corpus: Corpus,
    dev: Sequence[Item],
    recipe: Recipe,
    progress: Progress = silent,
) -> list[list[float]]:
    """Go on training on `dev`, and return each item's ratings by the fold that did not see it.

    `network` is left at the mean of the folds' weights.
    """
    start = {name: value.clone() for name, value in network.state_dict().items()}
    total = {name: torch.zeros_like(value) for name, value in start.items()}
    folds = folds_by_article(dev, FOLDS)
    ratings: dict[int, list[float]] = {}
    count = max(folds) + 1
    for fold in range(count):
        network.load_state_dict(start)
        kept = [item for item, own in zip(dev, folds, strict=True) if own != fold]
        seeded, label = replace(recipe, seed=recipe.seed + fold), f"Training fold {fold + 1}"
        learn(network, replace(corpus, rated=kept), seeded, None, progress, label)
        held = [at for at, own in enumerate(folds) if own == fold]
        ratings |= dict(zip(held, network.predict([dev[at] for at in held]), strict=True))
        for name, value in network.state_dict().items():
            total[name] += value / count
    network.load_state_dict(total)
    return [ratings[at] for at in range(len(dev))]


def _schedule(network: AdapterNetwork, corpus: Corpus, recipe: Recipe) -> list[Batch]:
    """Every batch of a run, in order. It depends on the seed alone, so a run can resume."""
    rng = random.Random(recipe.seed)
    batches: list[Batch] = []
    for _ in range(recipe.epochs):
        examples = epoch(corpus, recipe.mix, rng)
        encoded = [encode(network.tokenizer, example.item) for example in examples]
        for batch in network.batches(encoded, recipe.batch_pieces, rng):
            batches.append([(examples[at], encoded[at]) for at in batch])
    return batches


def _loss(ratings: Tensor, batch: Sequence[TrainingExample]) -> Tensor:
    rows = [(*bounds, number) for number, one in enumerate(batch) for bounds in one.ranges]
    low, high, item = torch.tensor(rows, device=ratings.device).unbind(1)
    error = (ratings - ratings.detach().clamp(low, high)).square().mean()
    # How far, at least, the row's filler should stand above the column's in the same item.
    lead = (low[:, None] - high[None]).clamp(0, 4) * (item[:, None] == item[None])
    misorder = torch.nn.functional.softplus(2 * (ratings[None] - ratings[:, None]))
    return error + _RANKING_WEIGHT * (lead * misorder).sum() / lead.sum().clamp(min=1)
