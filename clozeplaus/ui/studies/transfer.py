"""The tab for getting ratings out and in."""

from functools import partial

import streamlit as st

from clozeplaus.formats.tables import SUFFIXES
from clozeplaus.studies import exports, imports
from clozeplaus.studies.data import StudyData
from clozeplaus.ui.studies import actions


def show(study: StudyData) -> None:
    name = study.study.name
    st.markdown("#### Export")
    st.write(
        "A row for each rating, with its time, whether it was blind or is excluded, and the "
        "models’ scores and versions. CLAIRE’s layout has each filler’s mean rating instead."
    )
    stem = "".join(char if char.isalnum() else "-" for char in name)
    with st.container(horizontal=True):
        for suffix, label in exports.FORMATS.items():
            needs_means = suffix == exports.CLAIRE_SUFFIX
            st.download_button(
                label,
                partial(exports.export, name, suffix),
                stem + suffix,
                icon=":material/download:",
                disabled=bool(study.ratings["excluded"].all())
                if needs_means
                else study.ratings.empty,
                on_click="ignore",
            )
    st.markdown("#### Import ratings")
    upload = st.file_uploader(
        "A table with the columns `rater`, `item` (its id), `filler` and `rating`, or an export",
        type=list(SUFFIXES),
        key=actions.fresh("ratings-file"),
    )
    if upload:
        blind = st.checkbox("These raters had not seen the models’ scores", value=True)
        if st.button("Import ratings", type="primary"):
            actions.run(
                lambda: imports.add_ratings(name, upload.getvalue(), upload.name, blind=blind)
            )
