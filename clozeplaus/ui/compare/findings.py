"""A report on the page: the answer, the picture, and then the detail."""

import re
from collections.abc import Callable

import streamlit as st

from clozeplaus.report import charts, disagreements, document, markup, tables, wording
from clozeplaus.report.figures import Report
from clozeplaus.ui import access
from clozeplaus.ui.links import score_url
from clozeplaus.ui.style import chart


def answer(report: Report) -> None:
    st.html(markup.STYLE)
    st.html(markup.answer(report))


def models(report: Report) -> None:
    if report.agreement.contenders:
        chart(charts.correlations(report))
        st.html(markup.table(tables.models(report)) + markup.note(wording.SPEARMAN))


@st.fragment
def detail(report: Report) -> None:
    """A fragment, so that another tab or model does not compute the report again."""
    access.require_lead()
    offered = [
        ("Human yardstick", _yardstick, report.ratings),
        ("Scatter and verdicts", _one_model, report.models),
        ("Disagreements", _disagreements, report.ratings),
        ("Model pairs", _differences, report.agreement.differences),
        ("Gold", _gold, report.gold),
    ]
    shown = {label: show for label, show, has_content in offered if has_content}
    if not shown:
        return
    if st.session_state.get("compare-tab") not in shown:
        # With one rater there is no yardstick, and the scatter plot says more.
        alone = report.models and report.yardstick.people is None
        st.session_state["compare-tab"] = "Scatter and verdicts" if alone else next(iter(shown))
    tabs = st.tabs(list(shown), key="compare-tab", on_change="rerun")
    for tab, show in zip(tabs, shown.values(), strict=True):
        if tab.open:
            with tab:
                show(report)


def downloads(report: Report) -> None:
    stem = re.sub(r"\W+", "-", report.study).strip("-") or "study"
    files: list[tuple[str, Callable[[], str | bytes], str, str]] = [
        ("Report (HTML)", lambda: document.to_html(report), "report.html", "text/html"),
        ("Ratings and scores (CSV)", lambda: tables.to_csv(report), "comparison.csv", "text/csv"),
    ]
    with st.container(horizontal=True):
        for label, write, ending, mime in files:
            name = f"{stem}-{ending}"
            st.download_button(
                label, write, name, mime, on_click="ignore", icon=":material/download:"
            )
    st.caption(
        "The report is one file that opens offline and names no rater. The CSV has each filler’s "
        "mean rating and every model’s score. Both follow the filters above."
    )


def _yardstick(report: Report) -> None:
    st.html(markup.paragraphs(wording.yardstick(report), wording.reliability(report)))
    if report.yardstick.people is not None:
        chart(charts.yardstick(report, named=True))
        st.html(markup.note(wording.YARDSTICK))
        with st.expander("Rater by rater"):
            st.html(markup.table(tables.seats(report)))


def _one_model(report: Report) -> None:
    model = _chosen_model(report)
    st.html(markup.paragraphs(wording.verdict_accuracy(report, model)))
    left, right = st.columns(2)
    with left:
        chart(charts.scatter(report, model))
    with right:
        chart(charts.confusion(report, model))
    st.html(markup.note(wording.scatter(report, model)))


def _disagreements(report: Report) -> None:
    if report.models:
        model = _chosen_model(report)
        st.subheader("Between the model and people", anchor=False)
        st.html(markup.cases(disagreements.with_model(report, model), score_url))
    st.subheader("Among people", anchor=False)
    if report.alpha.n:
        st.html(markup.cases(disagreements.among_people(report), score_url))
    else:
        st.html(markup.note("No filler has been rated by two people."))


def _differences(report: Report) -> None:
    st.html(markup.paragraphs(wording.DIFFERENCES) + markup.table(tables.differences(report)))


def _gold(report: Report) -> None:
    st.html(markup.paragraphs(wording.gold(report)) + markup.table(tables.gold(report)))
    st.html(markup.note(wording.GOLD))


def _chosen_model(report: Report) -> str:
    """The best one, until another is chosen. The key keeps the choice from tab to tab."""
    return st.selectbox("Model", report.models, key="compare-model", width=220)
