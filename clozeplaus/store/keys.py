"""When two sentences or items are the same one.

These keys are stored, so a change to any of them needs a migration that recomputes them.
"""

import hashlib
import json
import re

from clozeplaus.items import BLANK, Item
from clozeplaus.names import name_key as name_key  # OLD NAME

_SENTENCE_END = re.compile(r"[.!?]\s|\n")


def sentence_key(item: Item) -> str:
    """Of the words around the blank alone, so that retyping them elsewhere is still a sighting."""
    before, _, after = item.sentence.partition(BLANK)
    sides = _SENTENCE_END.split(before)[-1], _SENTENCE_END.split(after)[0]
    return digest([re.findall(r"\w+", name_key(side)) for side in sides])


def fingerprint(item: Item) -> str:
    """Of all that a rater reads. The id is no part of it: files reuse ids."""
    texts = [item.title, item.section, item.previous, item.sentence, item.following]
    return digest([texts, sorted(item.fillers)])


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:32]
