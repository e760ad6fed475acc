"""The bundled examples: written for this project in wikiHow's manner, with no ratings."""

from functools import cache
from pathlib import Path

from clozeplaus.formats.items import read_items
from clozeplaus.items import Item


@cache
def examples() -> tuple[Item, ...]:
    return tuple(read_items(Path(__file__).with_name("examples.jsonl")))
