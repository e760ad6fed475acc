"""The Settings tab: a study's rules, and deleting it."""

import streamlit as st

from clozeplaus.studies import design, manage
from clozeplaus.studies.data import StudyData
from clozeplaus.ui.studies import actions


def show(study: StudyData) -> None:
    old, most = study.study, design.MAX_NUMBER
    with st.form(f"rules-{old.id}", border=False):
        left, right = st.columns(2)
        rules = {
            "raters_per_item": left.number_input(
                "Raters for each item", 1, most, old.raters_per_item
            ),
            "cap": right.number_input("Most items for one rater (0: no cap)", 0, most, old.cap or 0)
            or None,
            "reservation_minutes": left.number_input(
                "Idle minutes before another rater may take an item",
                1,
                most,
                old.reservation_minutes,
            ),
            "completion_code": right.text_input("Completion code", old.completion_code),
            "guidelines": st.text_area("Guidelines for raters", old.guidelines, height=240),
        }
        if st.form_submit_button("Save settings", type="primary"):
            actions.run(lambda: manage.change(old.name, **rules), "Settings saved.")
    st.divider()
    if st.button("Delete this study…", icon=":material/delete:"):
        _confirm_deletion(study)


@st.dialog("Delete this study?")
def _confirm_deletion(study: StudyData) -> None:
    st.text(f"{study.study.name}\nItems: {len(study.items):,}\nRatings: {len(study.ratings):,}")
    st.write("This cannot be undone. Export first if you may need the ratings.")
    with st.container(horizontal=True):
        if st.button("Keep it", type="primary"):
            st.rerun()
        pressed = st.button("Delete for good")
    if pressed:
        actions.run(lambda: manage.delete(study.study.name), "Study deleted.")
