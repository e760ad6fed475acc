"""Which of these fillers fit here, and what would the model have written?"""

import streamlit as st

from clozeplaus.errors import ClozeplausError
from clozeplaus.ui import access, links, style, waiting
from clozeplaus.ui.score import answer, form, rating, upload

access.require_lead()
st.title("Which fillers fit?")
one_item, whole_file = st.tabs(["One instruction", "A file"])

with one_item:
    typed, answered = st.columns([2, 3], gap="large")
    try:
        with typed:
            request = form.draw()
        links.show_in_address_bar(request.item)
        with answered:
            if waiting.models_ready():
                result = answer.scored(request)
                answer.ranking(request.item, result)
                answer.models(request, result)
                answer.alternatives(request.item, result)
                rating.note_seen(request.item)
                rating.draw(request.item, result)
                rating.add_to_study(request.item)
    except ClozeplausError as error:
        with answered:
            style.notice(str(error), "error")

with whole_file:
    upload.draw()
