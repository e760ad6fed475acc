"""The places in a text where a word could be put in, and the piece that follows each."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from clozeplaus.models.transformer.tokenizer import WindowTokenizer

# A word stays whole through an apostrophe, a hyphen, a slash or a decimal mark.
_WORD = re.compile(r"\w+(?:['’/-]\w+|[.,]\d+)*")
_NEXT_WORD = re.compile(r"\s+\w")
# A long text is read in parts of so many pieces, each with some of the text on either side.
_PART, _MARGIN = 200, 24


@dataclass(frozen=True)
class GappedText:
    """`following[i]` indexes the piece in `ids` that comes after the gap at `offsets[i]`."""

    ids: list[int]
    offsets: list[int]
    following: list[int]


def gap_offsets(text: str) -> list[int]:
    """The start of each word after a space, and the end of each word that no word follows."""
    offsets = []
    for word in _WORD.finditer(text):
        if not text[word.start() - 1 : word.start()].strip():
            offsets.append(word.start())
        if not _NEXT_WORD.match(text, word.end()):
            offsets.append(word.end())
    return offsets


def gapped(tokenizer: WindowTokenizer, text: str, lead_in: str = "") -> GappedText:
    """`lead_in` is read before the text, and has no gaps."""
    offsets, following = gap_offsets(text), []
    ids = tokenizer.opening + tokenizer.encode(lead_in)
    for start, end in zip([0, *offsets], [*offsets, len(text)], strict=True):
        following.append(len(ids))
        if part := " ".join(text[start:end].split()):
            spaced = text[start].isspace() or text[start - 1 : start].isspace() or start == 0
            opens = len(ids) == len(tokenizer.opening)
            ids += tokenizer.encode(f" {part}" if spaced and not opens else part)
    return GappedText(ids + tokenizer.closing, offsets, following[1:])


def windows(tokenizer: WindowTokenizer, text: GappedText) -> Iterator[GappedText]:
    """Parts that an encoder can read, which share out the gaps. A text with no gap has none."""
    first, last = len(tokenizer.opening), len(text.ids) - len(tokenizer.closing)
    gaps = zip(text.offsets, text.following, strict=True)
    for part, group in groupby(gaps, key=lambda gap: gap[1] // _PART):
        start, stop = max(part * _PART - _MARGIN, first), min((part + 1) * _PART + _MARGIN, last)
        offsets, following = zip(*group, strict=True)
        ids = tokenizer.opening + text.ids[start:stop] + tokenizer.closing
        yield GappedText(ids, list(offsets), [at - start + first for at in following])
