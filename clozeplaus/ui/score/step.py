"""The answer for a text with no blank: its words to click, and what could be clearer."""

from html import escape

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from clozeplaus.clarify.review import Place, Review, review
from clozeplaus.errors import ClozeplausError
from clozeplaus.formats.blanks import with_other_blank
from clozeplaus.items import BLANK, MAX_TEXT_LENGTH, check_text, typed_item
from clozeplaus.progress import Progress
from clozeplaus.ui import style
from clozeplaus.ui.score import cards, picker, rating, scores, state, widgets
from clozeplaus.ui.score.request import Request, Wording


def draw(request: Request, top: DeltaGenerator) -> None:
    wording, models = request.wording, state.chosen_models()
    check_text("text", wording.text, MAX_TEXT_LENGTH)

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
    st.caption(
        "The marks and scores judge how a step reads, **not whether it is true or safe**. "
        "Check that a rewrite says what you mean."
    )
    if found.places:
        rating.choose_study()
    scores.offer_light_lineup()


def _head(request: Request, top: DeltaGenerator, found: Review | None) -> None:
    places = found.places if found else ()
    with top:
        style.headline(f"What could be clearer? {_count(len(places)) if found else ''}")
    _missing_blank(request)
    marks = [(place.start, place.end) for place in places]
    picker.draw(request.wording.text, marks, request.fillers)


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


def _count(places: int) -> str:
    if not places:
        return "Nothing stands out."
    return "One place." if places == 1 else f"{places} places."


def _place(wording: Wording, number: int, place: Place) -> None:
    item = typed_item(place.blanked, [one.text for one in place.fillers], **wording.context)
    several = "Two readings fit" if len(place.fillers) == 2 else "At least two readings fit"
    readings = f"<br><b>{several}</b>, so say which you mean." if place.two_readings else ""
    st.html(f'<span class="cp-number">{number}</span> {escape(place.reason)}{readings}')
    for at, (filler, rewrite) in enumerate(zip(place.fillers, place.rewrites, strict=True)):
        with st.container(horizontal=True, wrap=False, vertical_alignment="center"):
            st.html(cards.plain_html(item, filler), width="stretch")
            st.button(
                "Apply", key=f"score.apply.{number}.{at}", on_click=state.rewrite, args=(rewrite,)
            )
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button(
            "Try other words here",
            key=widgets.to_answer(f"take-{number}"),
            on_click=state.rewrite,
            args=(place.blanked, (), wording.text[place.start : place.end]),
        )
        rating.send_button("Send to a study", item)
