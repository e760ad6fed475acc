"""One adapter under training: its batches, its loss and its optimiser."""

import copy
import random
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import torch
from torch import Tensor

from clozeplaus.items import KINDS, Item
from clozeplaus.models.adapter import Adapter, Shape
from clozeplaus.models.encoder import Encoder
from clozeplaus.models.passage import Passage
from clozeplaus.models.pieces import Window
from clozeplaus.models.trunk import Trunk
from clozeplaus.training.lessons import Extras, Lesson, lessons

_BATCH_ITEMS = 8
_WARM_UP_STEPS = 50
_AVERAGE_DECAY = 0.99


@dataclass(frozen=True)
class Recipe:
    shape: Shape
    extras: Extras = field(default_factory=Extras)
    epochs: int = 1
    learning_rate: float = 5e-4
    dropout: float = 0.0
    ranking: float = 0.0
    centre_kinds: bool = False
    seed: int = 0


@dataclass(frozen=True)
class Example:
    lesson: Lesson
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


def _example(encoder: Encoder, lesson: Lesson) -> Example:
    passage = Passage.of(lesson.item)
    fillers = [encoder.pieces.filler(passage, filler) for filler in lesson.item.fillers]
    return Example(lesson, encoder.pieces.window(passage), fillers)


class Learner:
    def __init__(self, encoder: Encoder, items: Sequence[Item], recipe: Recipe, steps: int) -> None:
        torch.manual_seed(recipe.seed)
        self.encoder, self.recipe, self.steps, self.done = encoder, recipe, steps, 0
        self.adapter = Adapter(encoder.model.config, recipe.shape, recipe.dropout)
        self.adapter.to(encoder.model.device)
        self.average = copy.deepcopy(self.adapter).eval().requires_grad_(False)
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
        weight = max(1 - _AVERAGE_DECAY, min(1.0, 5 / self.done))
        for kept, new in zip(self.average.parameters(), self.adapter.parameters(), strict=True):
            kept.lerp_(new.detach(), weight)
        return float(loss.detach())

    def _loss(self, ratings: Tensor, batch: Sequence[Lesson]) -> Tensor:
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

    def state(self) -> dict[str, Tensor]:
        """Everything needed to go on, as named tensors."""
        state = {f"adapter.{name}": value for name, value in self.adapter.state_dict().items()}
        state |= {f"average.{name}": value for name, value in self.average.state_dict().items()}
        for index, moments in self.optimiser.state_dict()["state"].items():
            state |= {f"optimiser.{index}.{name}": value for name, value in moments.items()}
        return state | {"done": torch.tensor(self.done)}

    def restore(self, state: dict[str, Tensor]) -> None:
        def part(prefix: str) -> dict[str, Tensor]:
            return {k.removeprefix(prefix): v for k, v in state.items() if k.startswith(prefix)}

        self.adapter.load_state_dict(part("adapter."))
        self.average.load_state_dict(part("average."))
        saved: dict[str, Any] = self.optimiser.state_dict()
        count = len(list(self.adapter.parameters()))
        saved["state"] = {index: part(f"optimiser.{index}.") for index in range(count)}
        self.optimiser.load_state_dict(saved)
        self.done = int(state["done"])


def _kind_offsets(items: Sequence[Item]) -> dict[str, float]:
    """How much more leniently each kind was rated, which says little about new text."""

    def mean(chosen: Sequence[Item]) -> float:
        scores = [score for item in chosen for score in item.gold]
        return sum(scores) / len(scores)

    groups = {kind: [item for item in items if item.kind == kind] for kind in KINDS}
    return {kind: mean(group) - mean(items) for kind, group in groups.items() if group}
