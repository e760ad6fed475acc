"""How a tuned model is trained. docs/tuned-model.md has the ablation behind these choices."""

from dataclasses import dataclass, field

from clozeplaus.models.adapter import Shape
from clozeplaus.training.lessons import Extras

_MOST_ADAPTED_LAYERS = 20


@dataclass(frozen=True)
class Recipe:
    """`ranking` weighs a pairwise loss; `centre_kinds` evens out the kinds' mean ratings."""

    shape: Shape
    extras: Extras = field(default_factory=Extras)
    epochs: int = 1
    learning_rate: float = 5e-4
    dropout: float = 0.0
    ranking: float = 0.0
    centre_kinds: bool = False
    seed: int = 0


def recipe_for(layers: int) -> Recipe:
    """The shipped recipe, for a backbone of so many layers."""
    return Recipe(
        Shape(min(layers, _MOST_ADAPTED_LAYERS)),
        Extras(bad_fillers=0.4, less_context=0.2, made_up_items=0.25),
        epochs=2,
        dropout=0.1,
        ranking=0.5,
        centre_kinds=True,
    )
