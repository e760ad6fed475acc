"""A plain step cut into the words and gaps that can become its blank."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from clozeplaus.text.blanks import WORD


@dataclass(frozen=True)
class Piece:
    """A stretch of a step. A gap is the space before a word, or nothing at a sentence's edge."""

    kind: Literal["word", "gap", "text"]
    start: int
    end: int


def split(text: str) -> Iterator[Piece]:
    """All of `text`, in order, with a gap before each word and after the last of each phrase."""
    at = 0
    for word in WORD.finditer(text):
        gap = word.start() - text.endswith(" ", at, word.start())
        if at and at < gap:
            yield Piece("gap", at, at)
        if at < gap:
            yield Piece("text", at, gap)
        yield Piece("gap", gap, word.start())
        yield Piece("word", *word.span())
        at = word.end()
    if at:
        yield Piece("gap", at, at)
    if at < len(text):
        yield Piece("text", at, len(text))


def span_of(chosen: Sequence[Piece]) -> tuple[int, int]:
    """From the first chosen word to the last. With no word, the empty span of the first gap."""
    words = [piece for piece in chosen if piece.kind == "word"]
    return (words[0].start, words[-1].end) if words else (chosen[0].end, chosen[0].end)
