"""Which of these fillers fit here, and what would the model have written?"""

import streamlit as st

from clozeplaus.errors import ClozeplausError
from clozeplaus.ui import access, style
from clozeplaus.ui.score import components, form, reply, state, upload

access.require_lead()
components.load_style()
request = state.follow_address()
with st.container(gap=None):
    st.title("Which words fit?")
    st.write("See which wording of a how-to step reads best, and where a reader has to guess.")
one_item, whole_file = st.tabs(state.TABS, key=state.TAB_KEY, on_change="rerun")

with whole_file:
    try:
        upload.draw()
    except ClozeplausError as error:
        style.notice(str(error), "error")

with one_item:
    typed, answered = st.columns([2, 3], gap="large")
    with typed, st.container(key="score-form"):
        form.draw()
    with answered, st.container(key="score-answer"):
        reply.draw(request)
