"""A plain step whose words and gaps can be chosen as the blank."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import streamlit as st

from clozeplaus.items import MAX_FILLER_LENGTH
from clozeplaus.text.blanks import WORD, blank_out
from clozeplaus.ui.score import state, widgets

Span = tuple[int, int]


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


def draw(text: str, marks: Sequence[Span], fillers: Sequence[str]) -> None:
    """`marks` are shaded and numbered from 1. An empty one is a gap.

    Any `fillers` in the form are tried at the place chosen, beside what stood there.
    """
    pieces = list(split(text))

    def choose(ends: list[int]) -> None:
        start, end = span_of(pieces[ends[0] : ends[1] + 1])
        original = " ".join(text[start:end].split())
        to_beat = [original] if 0 < len(original) <= MAX_FILLER_LENGTH else []
        state.rewrite(blank_out(text, start, end), [*dict.fromkeys([*to_beat, *fillers])], original)

    shown = [_shown(text, pieces, at) for at in range(len(pieces))]
    for number, mark in enumerate(marks, 1):
        covered = [one for one, piece in zip(shown, pieces, strict=True) if _covers(mark, piece)]
        for one in covered:
            one["mark"] = True
        if covered:
            covered[0]["number"] = number
    widgets.component("picker", text, {"pieces": shown}, choose)
    st.caption(
        "Click a word, or the gap between two, to try other words there. Drag across several. "
        "By keyboard: Tab to the step, ← and → (with Shift for several), then Enter."
    )


def _shown(text: str, pieces: Sequence[Piece], at: int) -> dict[str, object]:
    piece = pieces[at]
    if piece.kind != "gap":
        return {"kind": piece.kind, "text": text[piece.start : piece.end]}
    precedes_word = at + 1 < len(pieces) and pieces[at + 1].kind == "word"
    side, word = ("before", pieces[at + 1]) if precedes_word else ("after", pieces[at - 1])
    label = f"Gap {side} “{text[word.start : word.end]}”"
    return {"kind": "gap", "text": text[piece.start : piece.end], "label": label}


def _covers(mark: Span, piece: Piece) -> bool:
    start, end = mark
    if start == end:
        return piece.kind == "gap" and piece.start <= start <= piece.end
    return piece.kind == "word" and piece.start < end and start < piece.end
