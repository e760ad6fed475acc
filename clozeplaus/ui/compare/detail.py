"""The tabs below Compare's answer. Only the open one is computed."""

import streamlit as st

from clozeplaus.report import charts, markup, sections, selection, wording
from clozeplaus.report.figures import Report
from clozeplaus.ui import access
from clozeplaus.ui.compare import choices, downloads, fillers, own_words
from clozeplaus.ui.style import chart

_TAB = "compare-tab"


@st.fragment
def show(report: Report) -> None:
    """A fragment, so that another tab or model does not compute the report again."""
    access.require_lead()
    offered = [
        ("Models", _models, report.models),
        ("People", _people, report.raters),
        ("Scatter", _one_model, report.models),
        ("Groups", _groups, report.raters and selection.groupings(report.data)),
        ("Fillers", fillers.grid, report.raters),
        ("Disagreements", fillers.disagreements, report.raters),
        ("Own words", own_words.show, len(report.data.own_words)),
        ("Gold", _gold, report.fillers["gold"].notna().any() and (report.scores or report.raters)),
        ("For a paper", downloads.for_a_paper, report.raters),
    ]
    shown = {label: draw for label, draw, has_content in offered if has_content}
    if not shown:
        return
    if st.session_state.get(_TAB) not in shown:
        # With a handful of ratings the table has no intervals, and the scatter plot says more.
        few = report.models and report.wants_ratings
        st.session_state[_TAB] = "Scatter" if few else next(iter(shown))
    tabs = st.tabs(list(shown), key=_TAB, on_change="rerun")
    for tab, draw in zip(tabs, shown.values(), strict=True):
        if tab.open:
            with tab:
                draw(report)
    if report.raters:
        st.divider()
        downloads.report_and_table(report)


def _models(report: Report) -> None:
    st.html(markup.section(sections.models(report)))
    if report.agreement.differences:
        _folded(sections.pairs(report))


def _people(report: Report) -> None:
    st.html(markup.section(sections.people(report)))
    if report.leave_one_out.people is not None:
        _folded(sections.raters(report))
    precision = sections.precision(report)
    st.subheader(precision.title, anchor=False)
    st.html(markup.section(precision))


def _one_model(report: Report) -> None:
    model = choices.model(report)
    st.html(markup.paragraphs(wording.verdict_accuracy(report, model)))
    drawn = [charts.scatter(report, model), charts.confusion(report, model)]
    figures = [figure for figure in drawn if figure is not None]
    for column, figure in zip(st.columns(len(figures)), figures, strict=True):
        with column:
            chart(figure)
    st.html(markup.note(charts.scatter_note(report, model)))


def _groups(report: Report) -> None:
    st.html(markup.section(sections.breakdown(report, choices.grouping(report))))


def _gold(report: Report) -> None:
    st.html(markup.section(sections.gold(report)))


def _folded(section: sections.Section) -> None:
    with st.expander(section.title):
        st.html(markup.section(section))
