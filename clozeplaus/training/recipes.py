"""How a tuned model is trained. docs/tuned-model.md has the ablation behind these choices."""

from dataclasses import dataclass, field, replace

from clozeplaus.models.tuned.adapter import AdapterConfig
from clozeplaus.training.augmentation import Augmentation

_MOST_ADAPTED_LAYERS = 20


@dataclass(frozen=True)
class Recipe:
    """`ranking` weighs a pairwise loss; `centre_kinds` evens out the kinds' mean ratings."""

    shape: AdapterConfig
    extras: Augmentation = field(default_factory=Augmentation)
    epochs: int = 1
    learning_rate: float = 5e-4
    dropout: float = 0.0
    ranking: float = 0.0
    centre_kinds: bool = False
    seed: int = 0


def stages(layers: int, epochs: int | None = None, seed: int = 0) -> tuple[Recipe, Recipe]:
    """The shipped recipe for a backbone of so many layers: learn the ratings, then the absurd."""
    ratings = Recipe(
        AdapterConfig(min(layers, _MOST_ADAPTED_LAYERS)),
        Augmentation(bad_fillers=0.4, less_context=0.2, made_up_items=0.25),
        epochs=epochs or 2,
        dropout=0.1,
        ranking=0.5,
        centre_kinds=True,
        seed=seed,
    )
    extras = replace(ratings.extras, made_up_items=0.15, phrase_items=0.6, left_out=0.65)
    return ratings, replace(ratings, extras=extras, epochs=1, learning_rate=3e-4, seed=seed + 1)
