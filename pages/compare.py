"""Which model agrees with people, how sure is that, and where do they part?"""

import streamlit as st

from clozeplaus.report import charts, markup
from clozeplaus.report.selection import Filters
from clozeplaus.studies import manage
from clozeplaus.ui import access, study_scoring
from clozeplaus.ui.compare import choices, detail
from clozeplaus.ui.studies import actions, chosen, dialogs
from clozeplaus.ui.style import chart

access.require_lead()
st.title("Compare", anchor=False)

controls = st.container(horizontal=True, vertical_alignment="bottom")
with controls:
    study = chosen.choose(width=220)
if study is None:
    if not manage.list_studies():
        st.write(
            "Once people have rated some fillers, this page says which model agrees with them."
        )
        choices.ways_to_get_ratings(None)
    st.stop()

with st.container():
    study_scoring.show(study.name)
with st.spinner("Comparing the models with the raters"):
    report = choices.report(study, controls)
    answer = markup.answer(report)
    picture = charts.agreement(report, named=True) if report.agreement.contenders else None

st.html(markup.STYLE)
st.html(answer)
with st.container():
    if report.filters == Filters() and report.wants_ratings:
        choices.ways_to_get_ratings(study.name)
    if picture is not None:
        chart(picture)
detail.show(report)
actions.show_outcome()
dialogs.show()
