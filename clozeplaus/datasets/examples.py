"""The bundled examples: written for this project in wikiHow's manner, with no ratings."""

from functools import cache
from pathlib import Path

from clozeplaus.formats.items import read_items
from clozeplaus.items import Item


@cache
def examples() -> tuple[Item, ...]:
    return tuple(read_items(Path(__file__).with_name("examples.jsonl")))


def judgments() -> dict[str, list[float]]:
    """By id, how plausible each filler is. They are model-labelled, by none of our scorers."""
    lines = Path(__file__).with_name("example_judgments.tsv").read_text("utf-8").splitlines()
    rows = (line.split() for line in lines[1:])
    return {name: list(map(float, values)) for name, *values in rows}


def plain_steps() -> dict[str, str]:
    """Steps with no blank, by title. Each leaves something for its reader to guess."""
    return {
        "How to Bake a Sponge Cake": (
            "Take the cake out of the oven. Let cool for ten minutes. "
            "Sprinkle some on top and serve."
        ),
        "How to Remove a Coffee Stain": (
            "Mix white vinegar with warm water. Dab some on the stain. Rinse with cold water."
        ),
        "How to Change a Car Tire": (
            "Loosen the nuts before you raise the car. Remove and set aside. Fit the spare."
        ),
    }
