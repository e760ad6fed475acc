"""Which model agrees with people, how sure is that, and where do they part?"""

import streamlit as st

from clozeplaus.report import figures
from clozeplaus.studies import data
from clozeplaus.ui import access, study_scoring
from clozeplaus.ui.compare import choices, findings

access.require_lead()
st.title("Compare", anchor=False)

controls = st.container(horizontal=True, vertical_alignment="bottom")
with controls:
    study = choices.study()
if study is None:
    st.write("Once people have rated some fillers, this page says which model agrees with them.")
    choices.ways_to_get_ratings(None)
    st.stop()

with st.container():
    study_scoring.show(study)
with st.spinner("Comparing the models with the raters"):
    loaded = data.load(study)
    with controls:
        filters = choices.filters(loaded)
    report = figures.build(loaded, filters)

findings.answer(report)
if filters == figures.Filters() and report.wants_ratings:
    choices.ways_to_get_ratings(study)
findings.models(report)
findings.detail(report)
if report.ratings:
    st.divider()
    findings.downloads(report)
