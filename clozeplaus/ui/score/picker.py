"""A plain step whose words and gaps can be chosen as the blank."""

from collections.abc import Sequence

import streamlit as st

from clozeplaus.items import MAX_FILLER_LENGTH
from clozeplaus.text.blanks import blank_out
from clozeplaus.ui.score import state, widgets
from clozeplaus.ui.score.pieces import Piece, span_of, split

Span = tuple[int, int]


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
