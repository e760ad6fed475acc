"""Rate: what do I rate next, and how far am I?"""

from html import escape

import streamlit as st

from clozeplaus.ui.rate import card, entry

if identify := entry.from_address():
    study, rater = identify()
    st.html(
        f'<div style="overflow-wrap:anywhere"><b>{escape(study.name)}</b> · '
        f"rating as {escape(rater.name)}</div>"
    )
    card.show(identify)
