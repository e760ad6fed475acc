"""Learning a model from the study on Compare, and what came of it."""

import re

import plotly.graph_objects as go
import streamlit as st

from clozeplaus import site_files
from clozeplaus.errors import ClozeplausError
from clozeplaus.report import files
from clozeplaus.store.records import Study
from clozeplaus.training import learning
from clozeplaus.training.learning import Learning
from clozeplaus.ui import access, style
from clozeplaus.ui.studies import page
from clozeplaus.ui.waiting import progress_bar


def draw(study: Study) -> None:
    key = f"learnt-{study.id}"
    st.write(
        "Fit the tuned model to this study’s ratings. The new model joins the comparison, and is "
        "judged only on items that it did not learn from."
    )
    with st.form(f"learn-{study.id}", border=False):
        row = st.container(horizontal=True, vertical_alignment="bottom")
        name = row.text_input("Name of the new model", _suggested(study), width=280)
        pressed = row.form_submit_button("Learn from this study", type="primary")
    if pressed:
        access.require_lead()
        try:
            with st.spinner("Learning"), progress_bar() as progress:
                st.session_state[key] = learning.learn(study, name.strip(), progress)
        except ClozeplausError as error:
            style.notice(str(error), "error")
            return
        page.forget()
        st.rerun()
    if learnt := st.session_state.get(key):
        _outcome(learnt)


def _suggested(study: Study) -> str:
    return "-".join(["learnt", *re.findall("[a-z0-9]+", study.name.lower())])[:40]


def _outcome(learnt: Learning) -> None:
    style.notice(learnt.answer, "success" if (learnt.gain.difference.low or 0) > 0 else "info")
    curve = go.Figure(
        go.Scatter(x=list(learnt.curve), y=list(learnt.curve.values()), line_color="#7B52D1")
    )
    curve.update_xaxes(title="Items learnt from", fixedrange=True)
    curve.update_yaxes(title="Spearman on other items", fixedrange=True, tickformat=".2f")
    low, high = min(learnt.curve.values()), max(learnt.curve.values())
    curve.update_yaxes(range=[low - 0.03, high + 0.03])
    style.chart(curve.update_layout(height=260, margin={"l": 0, "r": 0, "t": 0, "b": 0}))
    st.write(learnt.outlook)
    with st.container(horizontal=True):
        if st.button("Try it on Score"):
            st.switch_page(site_files.page("score"), query_params={"model": [learnt.model]})
        st.download_button(
            "Download the model",
            lambda: files.zipped({path.name: path.read_bytes for path in learnt.files}),
            f"{learnt.model}.zip",
            help="To use it on another machine, unpack it into `models` in the data folder there.",
            on_click="ignore",
        )
