"""Which of these fillers fit here, and what would the model have written?"""

import streamlit as st

from clozeplaus.errors import ClozeplausError
from clozeplaus.ui import access, style
from clozeplaus.ui.score import answer, article, files, form, state, widgets

access.require_lead()
request = state.follow_address()
with st.container(gap=None):
    widgets.load_style()
    st.title("Which words fit?")
    st.write("See which wording of a how-to step reads best, and where a reader has to guess.")
one_item, whole_article, whole_file = st.tabs(
    list(state.TABS.values()), key=state.TAB_KEY, on_change=state.open_tab
)

with whole_article:
    if whole_article.open:
        article.draw()

with whole_file:
    try:
        files.draw()
    except ClozeplausError as error:
        style.notice(str(error), "error")

with one_item:
    typed, answered = st.columns([2, 3], gap="large")
    with typed, st.container(key="score-form"):
        form.draw()
    with answered, st.container(key="score-answer"):
        if one_item.open:
            answer.draw(request)
