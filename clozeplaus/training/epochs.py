"""What one epoch of training holds, drawn from the rated, right-or-wrong and distilled items."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from math import inf
from statistics import fmean, pstdev
from typing import TypeVar

from clozeplaus.datasets.contrasts import Contrast
from clozeplaus.items import KINDS, Context, Item
from clozeplaus.training.augmentation import ExampleMaker, Range, TrainingExample, counterexamples

_RIGHT: Range = (4.8, inf)
_WRONG: Range = (-inf, 1.8)
# A kind with fewer items has too unsteady a mean and spread to correct.
_LEAST_OF_A_KIND = 30
# Near misses this many lines apart share a topic, and are not one another's twins.
_NEIGHBOUR_DISTANCES = range(3, 12)

T = TypeVar("T")


@dataclass(frozen=True)
class Corpus:
    """The `gold` of a `distilled` item holds teachers' predictions, not people's ratings."""

    rated: Sequence[Item]
    comve: Sequence[Contrast] = ()
    near_misses: Sequence[Contrast] = ()
    distilled: Sequence[Item] = ()


class KindScaling(StrEnum):
    """CLAIRE's train split rates its four kinds on different scales; dev does not."""

    NONE = "none"
    CENTRE = "centre"
    STANDARDISE = "standardise"


@dataclass(frozen=True)
class Mix:
    """How much of each part an epoch holds."""

    # How many times each part of the corpus comes up; 0.5 is a random half.
    rated: float = 1.0
    comve: float = 0.0
    near_misses: float = 0.0
    counterexamples: float = 0.0
    distilled: float = 0.0
    # As shares of the number of rated items.
    bad_fillers: float = 0.0  # rated items that get a bad filler too
    less_context: float = 0.0  # rated items that lose their title or all their context
    made_up_items: float = 0.0  # items made by blanking any span of a sentence
    phrase_items: float = 0.0  # items made by blanking a noun phrase, or its noun
    kinds: KindScaling = KindScaling.NONE


def epoch(corpus: Corpus, mix: Mix, rng: random.Random) -> list[TrainingExample]:
    maker, count = ExampleMaker(corpus.rated, rng), len(corpus.rated)
    rated = _draw(_rescaled(corpus.rated, mix.kinds), mix.rated, rng)
    examples = [_augmented(item, mix, maker, rng) for item in rated]
    examples += [maker.made_up() for _ in range(int(mix.made_up_items * count))]
    if maker.phrases:
        examples += [maker.misplaced() for _ in range(int(mix.phrase_items * count))]
    examples += [_bounded(one) for one in _draw(corpus.comve, mix.comve, rng)]
    for at in _draw(range(len(corpus.near_misses)), mix.near_misses, rng):
        examples.append(_bounded(_sometimes_in_a_step(corpus.near_misses, at, rng)))
    if mix.counterexamples:
        uses = counterexamples(corpus.near_misses, rng)
        examples += [_bounded(one) for one in _draw(uses, mix.counterexamples, rng)]
    return examples + [exact(item) for item in _draw(corpus.distilled, mix.distilled, rng)]


def exact(item: Item) -> TrainingExample:
    return TrainingExample(item, tuple((score, score) for score in item.gold))


def _draw(population: Sequence[T], times: float, rng: random.Random) -> list[T]:
    return [*population] * int(times) + rng.sample(population, int(times % 1 * len(population)))


def _bounded(contrast: Contrast) -> TrainingExample:
    wrong = len(contrast.item.fillers) - contrast.right
    return TrainingExample(contrast.item, (_RIGHT,) * contrast.right + (_WRONG,) * wrong)


def _sometimes_in_a_step(contrasts: Sequence[Contrast], at: int, rng: random.Random) -> Contrast:
    """With other sentences around it, or the model would apply common sense to bare ones only."""

    def neighbour(side: int) -> str:
        other = contrasts[(at + side * rng.choice(_NEIGHBOUR_DISTANCES)) % len(contrasts)].item
        return other.filled(other.fillers[0]) if rng.random() < 0.2 else ""

    own = contrasts[at]
    return replace(own, item=replace(own.item, previous=neighbour(-1), following=neighbour(1)))


def _augmented(item: Item, mix: Mix, maker: ExampleMaker, rng: random.Random) -> TrainingExample:
    ranges = exact(item).ranges
    if rng.random() < mix.less_context:
        item = item.within(rng.choice([Context.NEIGHBOURS, Context.SENTENCE, Context.SENTENCE]))
    if rng.random() < mix.bad_fillers:
        filler, allowed = maker.bad_filler(rng.choice(item.fillers))
        if filler.lower() not in f"{item}".lower():
            item, ranges = replace(item, fillers=(*item.fillers, filler)), (*ranges, allowed)
    return TrainingExample(item, ranges)


def _rescaled(items: Sequence[Item], scaling: KindScaling) -> Sequence[Item]:
    """Each kind's ratings moved to the common mean and, to standardise, to the widest spread."""
    groups = [[item for item in items if item.kind == kind] for kind in KINDS]
    scores = {
        group[0].kind: [score for item in group for score in item.gold]
        for group in groups
        if len(group) >= _LEAST_OF_A_KIND
    }
    moments = {kind: (fmean(own), pstdev(own) or 1.0) for kind, own in scores.items()}
    if scaling is KindScaling.NONE or not moments:
        return items
    common = fmean(score for item in items for score in item.gold)
    widest = max(spread for _, spread in moments.values())

    def rescale(item: Item) -> Item:
        mean, spread = moments.get(item.kind, (common, widest))
        factor = widest / spread if scaling is KindScaling.STANDARDISE else 1.0
        return replace(item, gold=tuple(common + (score - mean) * factor for score in item.gold))

    return [rescale(item) for item in items]
