"""The practice items of the Settings tab."""

from functools import partial
from html import escape

import streamlit as st

from clozeplaus.formats.tables import SUFFIXES
from clozeplaus.store.records import Study
from clozeplaus.studies import manage, practice
from clozeplaus.ui.studies import page
from clozeplaus.ui.style import sentence_html


def show(study: Study) -> None:
    stored = manage.practice(study)
    with st.expander(f"Practice items ({len(stored)})", key="practice"):
        st.caption(
            "Raters try these first, and then see the expected answer and why. Their answers are "
            "not stored."
        )
        for number, one in enumerate(stored, 1):
            with st.container(horizontal=True, vertical_alignment="center"):
                st.html(
                    f"{sentence_html(one.item, one.item.fillers[0])}<br>"
                    f"<small>Expected: {one.expected}. {escape(one.explanation)}</small>"
                )
                removed = st.button("Remove", key=page.fresh(f"practice-{number}"))
            if removed:
                page.run(partial(practice.remove, study, number), "Removed.")
        _add_one(study)
        upload = st.file_uploader(
            "Or a file with the columns `sentence`, `filler`, `gold` and `explanation`",
            type=list(SUFFIXES),
            key=page.fresh("practice-file"),
        )
        if upload and st.button("Add the file’s practice items"):
            page.run(lambda: practice.add_file(study, upload.getvalue(), upload.name))


def _add_one(study: Study) -> None:
    with st.form(page.fresh("add-practice")):
        left, middle, right = st.columns([3, 1.5, 1])
        text = left.text_input("Practice sentence", placeholder="Stir the soup with a ___.")
        filler = middle.text_input("Its filler", placeholder="spoon")
        points = study.scale.points
        expected = right.selectbox("Expected answer", points, index=len(points) - 1)
        why = st.text_input("Why")
        if st.form_submit_button("Add practice item"):
            page.run(lambda: practice.add(study, text, filler, expected, why))
