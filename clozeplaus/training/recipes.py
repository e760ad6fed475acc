"""How a tuned model is trained. docs/tuned-model.md has the ablation behind these choices."""

from dataclasses import dataclass, replace

from clozeplaus.models.tuned.adapter import AdapterConfig
from clozeplaus.training.epochs import Corpus, KindScaling, Mix


@dataclass(frozen=True)
class Recipe:
    """`batch_pieces` sizes a batch in word pieces; a CLAIRE item has about 135."""

    mix: Mix
    epochs: int
    learning_rate: float
    batch_pieces: int
    seed: int = 0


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
DEV_FOLD = Recipe(
    replace(_MIX, comve=0.02, near_misses=0.06, less_context=0.0, kinds=KindScaling.NONE),
    epochs=2,
    learning_rate=2e-4,
    batch_pieces=2200,
)
# Short and mostly of right fillers. The other parts only hold on to what has been learnt.
LAST_STAGE = Recipe(
    Mix(rated=0.2, comve=0.02, near_misses=0.14, counterexamples=0.6, phrase_items=0.3),
    epochs=1,
    learning_rate=2e-4,
    batch_pieces=700,
)
TEACHER_RANK = 32


def adapter_config(layers: int) -> AdapterConfig:
    """A smaller backbone gets a higher rank, for a file of about the same size."""
    return AdapterConfig(layers, rank=16 if layers > 12 else 32)


def for_corpus(corpus: Corpus, epochs: int | None, seed: int) -> Recipe:
    """A small corpus gets small batches, so that it still takes enough steps."""
    recipe = STUDENT if corpus.distilled else ADAPTER
    items = len(corpus.rated) + len(corpus.comve) + len(corpus.near_misses)
    pieces = min(recipe.batch_pieces, max(4 * items, 300))
    return replace(recipe, epochs=epochs or recipe.epochs, batch_pieces=pieces, seed=seed)
