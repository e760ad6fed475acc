"""One adapter under training: its batches, its loss and its optimiser."""

import random
from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from clozeplaus.items import KINDS, Item
from clozeplaus.models.transformer.encoder import Encoder
from clozeplaus.models.transformer.passage import Passage
from clozeplaus.models.transformer.tokenizer import Window
from clozeplaus.models.transformer.trunk import Trunk, run_trunk
from clozeplaus.models.tuned.adapter import Adapter
from clozeplaus.training.augmentation import TrainingExample, lessons
from clozeplaus.training.recipes import Recipe

_BATCH_ITEMS = 8
_WARM_UP_STEPS = 50


@dataclass(frozen=True)
class Example:
    lesson: TrainingExample
    window: Window
    fillers: list[list[int]]


def schedule(encoder: Encoder, items: Sequence[Item], recipe: Recipe) -> list[list[Example]]:
    """Every batch of a run, in order. It depends on the seed alone, so a run can resume."""
    rng = random.Random(recipe.seed)
    batches: list[list[Example]] = []
    for _ in range(recipe.epochs):
        examples = [_example(encoder, lesson) for lesson in lessons(items, recipe.extras, rng)]
        examples.sort(key=lambda one: len(one.window.around([])) + rng.uniform(0, 6))
        epoch = [examples[at : at + _BATCH_ITEMS] for at in range(0, len(examples), _BATCH_ITEMS)]
        rng.shuffle(epoch)
        batches += epoch
    return batches


def _example(encoder: Encoder, lesson: TrainingExample) -> Example:
    passage = Passage.of(lesson.item)
    fillers = [encoder.tokenizer.filler(passage, filler) for filler in lesson.item.fillers]
    return Example(lesson, encoder.tokenizer.window(passage), fillers)


def trunk_of(encoder: Encoder, batch: Sequence[Example]) -> Trunk:
    return run_trunk(encoder, [example.window for example in batch], remember=True)


class Learner:
    def __init__(self, encoder: Encoder, items: Sequence[Item], recipe: Recipe, steps: int) -> None:
        torch.manual_seed(recipe.seed)
        self.encoder, self.recipe, self.steps, self.done = encoder, recipe, steps, 0
        self.adapter = Adapter(encoder.model.config, recipe.shape, recipe.dropout)
        self.adapter.to(encoder.model.device)
        self.optimiser = torch.optim.AdamW(self.adapter.parameters(), weight_decay=0.01, fused=True)
        self.offsets = _kind_offsets(items) if recipe.centre_kinds else {}

    def step(self, batch: Sequence[Example], trunk: Trunk) -> float:
        torch.manual_seed(self.recipe.seed * 1_000_003 + self.done)
        warm_up = min(_WARM_UP_STEPS, self.steps // 5 + 1)
        share = min((self.done + 1) / warm_up, (self.steps - self.done) / self.steps)
        self.optimiser.param_groups[0]["lr"] = self.recipe.learning_rate * share
        ratings = self.adapter(self.encoder, trunk, [example.fillers for example in batch])
        loss = self._loss(ratings, [example.lesson for example in batch])
        self.optimiser.zero_grad()
        torch.autograd.backward(loss)
        torch.nn.utils.clip_grad_norm_(self.adapter.parameters(), 1.0, foreach=True)
        self.optimiser.step()
        self.done += 1
        return float(loss.detach())

    def _loss(self, ratings: Tensor, batch: Sequence[TrainingExample]) -> Tensor:
        rows = [
            (low, high, self.offsets.get(lesson.item.kind, 0.0), number)
            for number, lesson in enumerate(batch)
            for low, high in lesson.ranges
        ]
        low, high, offset, owner = torch.tensor(rows, device=ratings.device).unbind(1)
        ratings = ratings + offset
        loss = (ratings - ratings.detach().clamp(low, high)).square().mean()
        # How far, at least, the row's filler should stand above the column's in the same item.
        lead = (low[:, None] - high[None]).clamp(0, 4) * (owner[:, None] == owner[None])
        misorder = torch.nn.functional.softplus(2 * (ratings[None] - ratings[:, None]))
        return loss + self.recipe.ranking * (lead * misorder).sum() / lead.sum().clamp(min=1)


def _kind_offsets(items: Sequence[Item]) -> dict[str, float]:
    """How much more leniently each kind was rated, which says little about new text."""

    def mean(chosen: Sequence[Item]) -> float:
        scores = [score for item in chosen for score in item.gold]
        return sum(scores) / len(scores)

    groups = {kind: [item for item in items if item.kind == kind] for kind in KINDS}
    return {kind: mean(group) - mean(items) for kind, group in groups.items() if group}
