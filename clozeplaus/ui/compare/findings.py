"""A report on the page: the answer, the pictures, and then the detail."""

import re

import plotly.graph_objects as go
import streamlit as st

from clozeplaus.studies.report import charts, disagreements, document, markup, tables, wording
from clozeplaus.studies.report.figures import Report
from clozeplaus.ui import access
from clozeplaus.ui.links import score_url


def answer(report: Report) -> None:
    st.html(markup.STYLE)
    st.html(markup.answer(report))


def detail(report: Report) -> None:
    if report.agreement.contenders:
        _models(report)
    if report.models:
        _one_model(report)
    if report.ratings:
        _people(report)
    if report.gold:
        st.header("Against the gold scores", anchor=False)
        st.html(markup.paragraph(wording.gold(report)))
        if report.gold.contenders:
            _chart(charts.correlations(report.gold, "the gold scores"), "gold")
        st.html(markup.table(tables.gold(report.gold)) + markup.note(wording.GOLD))
    if report.ratings:
        _downloads(report)


def _models(report: Report) -> None:
    _chart(charts.correlations(report.agreement, "the mean rating"), "models")
    st.html(markup.table(tables.models(report)) + markup.note(wording.SPEARMAN))
    if any(gap.low is not None for gap in report.agreement.differences.values()):
        with st.expander("Model against model"):
            st.html(markup.table(tables.differences(report)) + markup.note(wording.DIFFERENCES))


@st.fragment
def _one_model(report: Report) -> None:
    """A fragment, so that choosing another model does not compute the report again."""
    access.require_lead()
    st.header("A closer look", anchor=False)
    model = st.selectbox("Model", report.models, width=220)
    st.html(markup.paragraph(wording.verdict_accuracy(report, model)))
    left, right = st.columns(2)
    with left:
        _chart(charts.scatter(report, model), "scatter")
    with right:
        _chart(charts.confusion(report, model), "confusion")
    st.html(markup.note(wording.scatter(report, model)))
    st.subheader("Where it and people part", anchor=False)
    st.html(markup.cases(disagreements.with_model(report, model), score_url))


def _people(report: Report) -> None:
    st.header("The human yardstick", anchor=False)
    st.html(markup.paragraph(f"{wording.yardstick(report)} {wording.reliability(report)}"))
    if report.yardstick.people is not None:
        _chart(charts.yardstick(report, named=True), "yardstick")
        st.html(markup.note(wording.YARDSTICK))
        with st.expander("Rater by rater"):
            st.html(markup.table(tables.seats(report)))
    if report.alpha.n:
        st.subheader("Where people disagree", anchor=False)
        st.html(markup.cases(disagreements.among_people(report), score_url))


def _downloads(report: Report) -> None:
    st.header("Take it with you", anchor=False)
    stem = re.sub(r"\W+", "-", report.study).strip("-") or "study"
    with st.container(horizontal=True):
        st.download_button(
            "Report (HTML)",
            lambda: document.to_html(report),
            f"{stem}-report.html",
            "text/html",
            on_click="ignore",
            icon=":material/description:",
        )
        st.download_button(
            "Ratings and scores (CSV)",
            lambda: tables.to_csv(report),
            f"{stem}-comparison.csv",
            "text/csv",
            on_click="ignore",
            icon=":material/download:",
        )
    st.caption(
        "The report is one file that opens offline and names no rater. The CSV has each filler’s "
        "mean rating and every model’s score. Both follow the filters above."
    )


def _chart(figure: go.Figure, key: str) -> None:
    st.plotly_chart(figure, config=charts.CONFIG, key=f"compare-{key}")
