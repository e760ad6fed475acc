"""The right half of the page: whichever answer the request calls for."""

import streamlit as st

from clozeplaus.errors import ClozeplausError
from clozeplaus.text.words import looks_english
from clozeplaus.ui import style, waiting
from clozeplaus.ui.score import address, answer, context, state, step
from clozeplaus.ui.score.request import Request


def draw(request: Request) -> None:
    top = st.container()
    context.draw(request.wording)
    with top:
        if state.page().link_was_lost:
            style.notice("That text was too long to keep in a link. Paste it again.", "warning")
        if not request.wording.text.strip():
            style.notice("Paste an instruction, or choose an example, and press Score.")
            return
        if not looks_english(request.wording.text):
            style.notice(
                "This does not look like English, and the models read no other language.", "warning"
            )
        if not waiting.models_ready():
            return
    try:
        if request.wording.has_blank:
            answer.draw(request, top)
        else:
            step.draw(request, top)
    except ClozeplausError as error:
        with top:
            style.notice(str(error), "error")
    if address.is_too_long(request):
        st.caption("This text is too long for a link, so reloading the page will not reopen it.")
