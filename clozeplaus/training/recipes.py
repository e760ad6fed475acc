"""How a tuned model and its teachers are trained. docs/tuned-model.md has what each stage gives."""

from dataclasses import replace

from clozeplaus.models.tuned.adapter import AdapterConfig
from clozeplaus.training.epochs import Corpus, KindScaling, Mix
from clozeplaus.training.loop import Recipe

_MIX = Mix(
    comve=0.7,
    near_misses=1.0,
    bad_fillers=0.3,
    less_context=0.15,
    made_up_items=0.2,
    phrase_items=0.3,
    kinds=KindScaling.STANDARDISE,
)
ADAPTER = Recipe(_MIX, epochs=3, learning_rate=6e-4, batch_pieces=3000)
STUDENT = Recipe(replace(_MIX, distilled=1.0), epochs=2, learning_rate=1e-3, batch_pieces=9000)
# From trained weights. `for_corpus` says how much common sense is gone over again.
CONTINUED = Recipe(_MIX, epochs=3, learning_rate=2e-4, batch_pieces=2200)
DEV_FOLD = Recipe(
    replace(_MIX, comve=0.02, near_misses=0.025, less_context=0.0, kinds=KindScaling.NONE),
    epochs=2,
    learning_rate=2e-4,
    batch_pieces=2200,
)
# Short, and mostly of right fillers; the other parts only hold on to what has been learnt. All
# of their change would pass more wrong fillers.
LAST_STAGE = Recipe(
    Mix(rated=0.2, comve=0.02, near_misses=0.05, counterexamples=0.35, phrase_items=0.3),
    epochs=1,
    learning_rate=2e-4,
    batch_pieces=700,
    kept=0.5,
)
TEACHER_RANK = 32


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
