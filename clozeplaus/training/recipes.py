"""How a tuned model and its teachers are trained. docs/tuned-model.md has what each part gives."""

from dataclasses import dataclass, replace
from itertools import cycle, islice

from clozeplaus.models.transformer.checkpoints import ROBERTA_LARGE, Checkpoint
from clozeplaus.models.tuned.adapter import AdapterConfig
from clozeplaus.training.epochs import Corpus, KindScaling, Mix
from clozeplaus.training.loop import Recipe

_MIX = Mix(
    comve=0.7,
    near_misses=1.0,
    counterexamples=0.3,
    bad_fillers=0.3,
    less_context=0.15,
    made_up_items=0.2,
    phrase_items=0.3,
    kinds=KindScaling.STANDARDISE,
)
ADAPTER = Recipe(_MIX, epochs=3, learning_rate=6e-4, batch_pieces=3000)
CROSS_ENCODER = Recipe(replace(_MIX, comve=1.0), epochs=2, learning_rate=3e-5, batch_pieces=7000)
STUDENT = Recipe(replace(_MIX, distilled=1.0), epochs=3, learning_rate=1e-3, batch_pieces=9000)
# From trained weights. `for_corpus` says how much common sense is gone over again.
CONTINUED = Recipe(
    replace(_MIX, counterexamples=0.0), epochs=3, learning_rate=2e-4, batch_pieces=2200
)
DEV_FOLD = Recipe(
    replace(
        _MIX,
        comve=0.02,
        near_misses=0.06,
        counterexamples=0.03,
        less_context=0.0,
        kinds=KindScaling.NONE,
    ),
    epochs=2,
    learning_rate=2e-4,
    batch_pieces=2200,
)


@dataclass(frozen=True)
class Teacher:
    """An adapter of `rank`, or with rank 0 a cross-encoder."""

    backbone: Checkpoint
    recipe: Recipe
    rank: int = 0


MODERNBERT = Checkpoint(
    "answerdotai/ModernBERT-large", 1580, "45bb4654a4d5aaff24dd11d4781fa46d39bf8c13"
)
BART = Checkpoint("facebook/bart-large-mnli", 1630, "d7645e127eaf1aefc7862fd59a17a5aa8558b8ce")
# Taken in turn. Teachers that read the text in different ways make different errors.
TEACHERS = (
    Teacher(ROBERTA_LARGE, ADAPTER, rank=32),
    Teacher(ROBERTA_LARGE, CROSS_ENCODER),
    Teacher(MODERNBERT, replace(CROSS_ENCODER, learning_rate=7e-5)),
    Teacher(BART, replace(CROSS_ENCODER, learning_rate=4e-5)),
)


def adapter_config(layers: int) -> AdapterConfig:
    """A smaller backbone gets a higher rank, for a file of about the same size."""
    return AdapterConfig(layers, rank=16 if layers > 12 else 32)


def for_corpus(corpus: Corpus, epochs: int | None, seed: int, *, continued: bool) -> Recipe:
    """A small corpus gets small batches, so that it still takes enough steps."""
    recipe = STUDENT if corpus.distilled else ADAPTER
    items = len(corpus.rated) + len(corpus.comve) + len(corpus.near_misses)
    if continued:
        # As many right-or-wrong items as rated ones, so that they are not forgotten.
        share = min(1.0, len(corpus.rated) / max(1, items - len(corpus.rated)))
        mix = replace(CONTINUED.mix, comve=share, near_misses=share, distilled=1.0)
        recipe, items = replace(CONTINUED, mix=mix), 2 * len(corpus.rated)
    pieces = min(recipe.batch_pieces, max(4 * items, 300))
    return replace(recipe, epochs=epochs or recipe.epochs, batch_pieces=pieces, seed=seed)


def teachers(count: int, backbone: Checkpoint | None) -> list[Teacher]:
    """Each with a seed of its own. With a `backbone`, all of them are built on that one."""
    return [
        replace(one, backbone=backbone or one.backbone, recipe=replace(one.recipe, seed=seed))
        for seed, one in enumerate(islice(cycle(TEACHERS), count), 1)
    ]
