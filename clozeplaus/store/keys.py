"""When two names, sentences or items are the same one.

These keys are stored, so a change to any of them needs a migration that recomputes them.
"""

import hashlib
import json
import re
import unicodedata

from clozeplaus.items import BLANK, Item

_SENTENCE_END = re.compile(r"[.!?]\s|\n")


def name_key(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def sentence_key(item: Item) -> str:
    """Of the words around the blank alone, so that retyping them elsewhere is still a sighting."""
    before, _, after = item.sentence.partition(BLANK)
    sides = _SENTENCE_END.split(before)[-1], _SENTENCE_END.split(after)[0]
    return _digest([re.findall(r"\w+", name_key(side)) for side in sides])


def fingerprint(item: Item) -> str:
    """Of all that a rater reads. The id is no part of it: files reuse ids."""
    texts = [item.title, item.section, item.previous, item.sentence, item.following]
    return _digest([texts, sorted(item.fillers)])


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:32]
