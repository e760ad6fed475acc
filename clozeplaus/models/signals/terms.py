"""The words or the characters of the filled text, for a tf-idf head (paper, 3.1.8)."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

import numpy as np

from clozeplaus.items import Item
from clozeplaus.models.contract import Reading, Source, Values

_WORD = re.compile(r"[^\W_]+(?:['-][^\W_]+)*")


def words(text: str) -> list[str]:
    return _WORD.findall(unicodedata.normalize("NFC", text).lower().replace("’", "'"))


def filled_texts(item: Item) -> list[str]:
    """All the item's text in reading order, once with each filler."""
    before, after = (item.title, item.section, item.previous), item.following
    return [" ".join(filter(None, (*before, item.filled(one), after))) for one in item.fillers]


class Words(Source):
    def read(self, items: Sequence[Item]) -> list[Reading]:
        return [Reading({"words": _rows(map(words, filled_texts(item)))}) for item in items]


class Characters(Source):
    def read(self, items: Sequence[Item]) -> list[Reading]:
        return [
            Reading({"characters": _rows(text.replace("\t", "") for text in filled_texts(item))})
            for item in items
        ]


def _rows(terms: Iterable[Iterable[str]]) -> Values:
    return np.array(["\t".join(own) for own in terms], dtype=object)
