"""Training one network by one recipe: its batches, its loss and its optimiser."""

import random
from collections.abc import Sequence

import torch
from torch import Tensor

from clozeplaus.progress import Progress, silent
from clozeplaus.training.augmentation import TrainingExample
from clozeplaus.training.batches import Encoded, by_length, encode
from clozeplaus.training.epochs import Corpus, epoch
from clozeplaus.training.networks import AdapterNetwork
from clozeplaus.training.recipes import Recipe
from clozeplaus.training.resume import SavedRun

_WARM_UP_SHARE = 0.06
# The weight of the pairwise ranking loss beside the squared error.
_RANKING_WEIGHT = 0.5

Batch = list[tuple[TrainingExample, Encoded]]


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
    losses = []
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
        losses.append(float(loss.detach()))
        if run and run.is_due():
            run.save(network, optimiser, step + 1)
        progress(label, step + 1, len(batches))
    return losses


def _schedule(network: AdapterNetwork, corpus: Corpus, recipe: Recipe) -> list[Batch]:
    """Every batch of a run, in order. It depends on the seed alone, so a run can resume."""
    rng = random.Random(recipe.seed)
    batches: list[Batch] = []
    for _ in range(recipe.epochs):
        examples = epoch(corpus, recipe.mix, rng)
        encoded = [encode(network.encoder.tokenizer, example.item) for example in examples]
        for batch in by_length(encoded, recipe.batch_pieces, rng):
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
