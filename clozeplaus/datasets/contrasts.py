"""Items whose fillers are simply right or wrong, and how a pair of sentences becomes one."""

import re
from dataclasses import dataclass

from clozeplaus.items import BLANK, Item

_MOST_DIFFERING_WORDS = 4
_LEAST_COMMON_WORDS = 3


@dataclass(frozen=True)
class Contrast:
    """The first `right` of the item's fillers are right, and the others are wrong."""

    item: Item
    right: int


def from_pair(right: str, wrong: str, title: str = "") -> Contrast | None:
    """Blank the one short span in which the sentences differ. None if there is no such span."""
    (words, stop), (others, _) = _words(right), _words(wrong)
    start = _common_length(words, others)
    tail = _common_length(words[start:][::-1], others[start:][::-1])
    if start + tail == min(len(words), len(others)):
        # One sentence only adds words. A neighbour joins the span, so that no filler is empty.
        start, tail = (start, tail - 1) if tail else (start - 1, tail)
    fillers = [one[start : len(one) - tail] for one in (words, others)]
    if start + tail < _LEAST_COMMON_WORDS or max(map(len, fillers)) > _MOST_DIFFERING_WORDS:
        return None
    good, bad = (" ".join(filler) for filler in fillers)
    if good.lower() == bad.lower():
        return None
    sentence = " ".join([*words[:start], BLANK, *words[len(words) - tail :]]) + stop
    return Contrast(Item(sentence, (good, bad), title=title.strip()), right=1)


def _words(sentence: str) -> tuple[list[str], str]:
    """The words and the final stop. Careless capitals and stops must not give a label away."""
    text = (sentence.lower() if sentence.isupper() else sentence).strip()
    body = re.sub(r"[\s.!?]+$", "", text)
    return (body[:1].upper() + body[1:]).split(), "?" if text.endswith("?") else "."


def _common_length(first: list[str], second: list[str]) -> int:
    same = [a.lower() == b.lower() for a, b in zip(first, second, strict=False)]
    return [*same, False].index(False)
