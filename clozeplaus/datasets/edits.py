"""CLAIRE's items as edits: the sentence before an editor put a word in, and after."""

import re
from dataclasses import dataclass

from clozeplaus.items import BLANK, Item


@dataclass(frozen=True)
class Edit:
    """`gap` is the offset in `before` at which the editor wrote, and `span` what stands in `after`.

    CLAIRE does not say which filler was the editor's, so `after` has the best rated one.
    """

    before: str
    gap: int
    after: str
    span: tuple[int, int]


def edit_of(item: Item, *, with_marker: bool = True) -> Edit:
    """The marker is the sentence's bullet or step number."""
    sentence = item.sentence if with_marker else re.sub(r"^(\*|\d+\.)\s*", "", item.sentence)
    left, _, right = sentence.partition(BLANK)
    filler = max(zip(item.gold, item.fillers, strict=True))[1]
    before_word = re.match(r"\s*\w", right)
    kept_left, kept_right = (left, right.lstrip()) if before_word else (left.rstrip(), right)
    if not re.search(r"[A-Za-z]", left):
        # A lower-case opening would give the place away.
        filler, kept_right = (text[:1].upper() + text[1:] for text in (filler, kept_right))
    span = (len(left), len(left) + len(filler))
    return Edit(kept_left + kept_right, len(kept_left), left + filler + right, span)
