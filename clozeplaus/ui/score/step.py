"""The answer for a text with no blank: its words to click, and what could be clearer."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from clozeplaus.clarify.review import Place, Review, review
from clozeplaus.errors import ClozeplausError
from clozeplaus.formats.blanks import with_other_blank
from clozeplaus.items import BLANK, MAX_FILLER_LENGTH, MAX_TEXT_LENGTH, Item, check_text, typed_item
from clozeplaus.phrases import counted
from clozeplaus.progress import Progress
from clozeplaus.text.blanks import WORD, blank_out, put_in
from clozeplaus.text.steps import steps
from clozeplaus.ui import style
from clozeplaus.ui.score import article, rating, scores, state, widgets
from clozeplaus.ui.score.request import Request, Wording

Span = tuple[int, int]


@dataclass(frozen=True)
class Piece:
    """A stretch of a step. A gap is the space before a word, or nothing at a sentence's edge."""

    kind: Literal["word", "gap", "text"]
    start: int
    end: int


def draw(request: Request, top: DeltaGenerator) -> None:
    wording, models = request.wording, state.chosen_models()
    check_text("text", wording.text, MAX_TEXT_LENGTH)
    article.load_style()
    if len(steps(wording.text)) > 2:
        st.button(
            "Go through it as an article",
            type="primary",
            help="With dismissing, undo and a download of the edited text.",
            on_click=article.open_typed,
        )

    def find(progress: Progress) -> Review | ClozeplausError:
        progress("Looking for places where a reader has to guess", 0, 1)
        try:
            return review(wording.text, **wording.context, models=models, progress=progress)
        except ClozeplausError as error:
            return error

    key = ("review", wording, *models)
    if not scores.knows(key):
        # The words can be clicked while the models read.
        _head(request, top, None)
        scores.remembered(key, find)
        st.rerun()
    found = scores.remembered(key, find)
    if isinstance(found, ClozeplausError):
        _head(request, top, None)
        style.notice(f"The step could not be reviewed. {found}", "warning")
        return
    _head(request, top, found)
    for number, place in enumerate(found.places, 1):
        with st.container(border=True, gap="xsmall", key=f"score-place-{number}"):
            _place(wording, number, place)
    for note in found.notes:
        style.notice(note, "warning")
    st.caption(article.CAUTION)
    if found.places:
        rating.choose_study()
    scores.offer_light_lineup()


def _head(request: Request, top: DeltaGenerator, found: Review | None) -> None:
    places = found.places if found else ()
    count = f"{counted(len(places), 'place')}." if places else "Nothing stands out."
    with top:
        style.headline(f"What could be clearer? {count if found else ''}")
    _missing_blank(request)
    marks = [(place.start, place.end) for place in places]
    _picker(request.wording.text, marks, request.fillers)


def _missing_blank(request: Request) -> None:
    """For somebody who meant to give a blank, and would not expect a review."""
    respelled = with_other_blank(request.wording.text).replace(BLANK, "___")
    with st.container():
        if respelled != request.wording.text:
            style.notice("Did you mean a blank? It needs three underscores: ___.", "warning")
            st.button("Make it a blank", on_click=state.rewrite, args=(respelled, request.fillers))
        elif request.fillers:
            style.notice(
                "The text has no blank for your fillers. Click the word or gap where they go, or "
                "write ___ there.",
                "warning",
            )


def _place(wording: Wording, number: int, place: Place) -> None:
    def item(fillers: Sequence[str]) -> Item:
        return typed_item(place.blanked, fillers, **wording.context)

    def apply(words: str) -> None:
        state.rewrite(put_in(wording.text, place.start, place.end, words))

    st.html(f'<span class="cp-number">{number}</span> {article.reason_html(place)}')
    article.rewrites(widgets.digest(place.blanked), place, item, apply)
    marked = wording.text[place.start : place.end]
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button(
            "Try other words here",
            key=widgets.to_answer(f"take-{number}"),
            on_click=state.rewrite,
            args=(place.blanked, (), marked),
        )
        if fillers := [one for one in (marked, *(one.text for one in place.fillers)) if one]:
            rating.send_button("Send to a study", item(fillers))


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


def _picker(text: str, marks: Sequence[Span], fillers: Sequence[str]) -> None:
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
