"""The answer for a text with no blank: its words to click, and what could be clearer."""

from collections.abc import Sequence

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from clozeplaus.clarify.review import Place, Review, review
from clozeplaus.errors import ClozeplausError
from clozeplaus.formats.blanks import with_other_blank
from clozeplaus.items import BLANK, MAX_TEXT_LENGTH, Item, check_text, typed_item
from clozeplaus.phrases import counted
from clozeplaus.progress import Progress
from clozeplaus.text.blanks import put_in
from clozeplaus.text.steps import steps
from clozeplaus.ui import style
from clozeplaus.ui.score import article, picker, rating, scores, state, widgets
from clozeplaus.ui.score.request import Request, Wording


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
            args=(wording.context,),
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
