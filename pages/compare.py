"""Which model agrees with people, how sure is that, and where do they part?"""

import streamlit as st

from clozeplaus.report import charts, headline, markup
from clozeplaus.report.selection import Filters
from clozeplaus.studies import manage
from clozeplaus.ui import access, example
from clozeplaus.ui.compare import choices, tabs
from clozeplaus.ui.studies import models, page
from clozeplaus.ui.style import chart

access.require_lead()
st.title("Compare", anchor=False)

controls = st.container(horizontal=True, vertical_alignment="bottom")
with controls:
    study = page.choose_study(width=220)
if study is None:
    if not manage.list_studies():
        st.write(
            "Once people have rated some fillers, this page says which model agrees with them."
        )
        example.offer()
        choices.ways_to_get_ratings(None)
    st.stop()

with st.container():
    models.show_scoring(study)
# Each part has a container of its own, so that what is below keeps its place and state when new
# ratings make it appear.
st.html(markup.STYLE)
with st.container(), st.spinner("Comparing the models with the raters"):
    report = choices.report(study, controls)
    hidden = choices.hidden(report, controls)
    st.html(markup.answer(report, headline.notes(report)))
with st.container():
    if report.filters == Filters() and report.wants_ratings and not report.pairs:
        choices.ways_to_get_ratings(study.name)
with st.container():
    if report.has_correlation:
        chart(charts.agreement(report, hidden, named=True))
tabs.show(report, hidden)
choices.follow(study)
page.show_outcome()
page.show_dialog()
