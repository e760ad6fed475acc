"""The tabs below Compare's answer, and its files. Only the open tab is computed."""

import re
from collections.abc import Callable
from mimetypes import guess_type

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from clozeplaus.report import charts, markup, methods, sections, selection
from clozeplaus.report.conditions import Conditions
from clozeplaus.report.figures import Report
from clozeplaus.report.files import ReportFiles
from clozeplaus.report.tables import Section
from clozeplaus.ui import access
from clozeplaus.ui.compare import choices, fillers, learning
from clozeplaus.ui.style import chart

_TAB, _SLOT = "compare-tab", "compare-tabs-slot"


@st.fragment
def show(report: Report, hidden: list[str]) -> None:
    """A fragment, so that another tab or model does not draw the whole page again."""
    access.require_lead()
    compared, gold = len(report.compared), sections.gold(report, hidden)
    offered: list[tuple[str, Callable[[], None], object]] = [
        ("Models", lambda: _models(report, hidden), report.models),
        ("People", lambda: _people(report, hidden), report.raters),
        ("Scatter", lambda: _one_model(report), report.best),
        ("Groups", lambda: _groups(report, hidden), compared and selection.groupings(report.data)),
        ("Fillers", lambda: fillers.grid(report, hidden), compared),
        ("Disagreements", lambda: fillers.disagreements(report), report.best or report.alpha.n),
        ("Own words", lambda: fillers.own_words(report), len(report.data.own_words)),
        ("Gold", lambda: _section(gold), gold.findings),
        ("Learn", lambda: learning.draw(report.data.study), report.best),
        ("For a paper", lambda: _for_a_paper(report), compared),
    ]
    shown = {label: draw for label, draw, has_content in offered if has_content}
    if not shown:
        return
    # A tab that appears makes this another widget, which must open where the reader was.
    place = st.session_state.get(_TAB)
    if place not in shown:
        # With a handful of ratings the table has no intervals, and the scatter plot says more.
        place = "Scatter" if report.best and report.wants_ratings else next(iter(shown))
    st.session_state[_TAB] = place
    tabs = _slot(list(shown)).tabs(list(shown), key=_TAB, on_change="rerun")
    for tab, draw in zip(tabs, shown.values(), strict=True):
        if tab.open:
            with tab:
                draw()
    if compared:
        st.divider()
        _files(report, {"report.html": "Report (HTML)", "fillers.csv": "Ratings and scores (CSV)"})
        st.caption(
            "The report is one file that opens offline and names no rater. The CSV has each "
            "filler’s mean rating, SD and every model’s score. Both follow the filters above."
        )


def _slot(labels: list[str]) -> DeltaGenerator:
    """A container that last held these tabs, or none.

    Drawn over other tabs, Streamlit's front end opens the one whose old place the open tab has.
    """
    before, at = st.session_state.get(_SLOT, (labels, 0))
    at = at if labels == before else 1 - at
    st.session_state[_SLOT] = labels, at
    return (st.container(), st.container())[at]


def _models(report: Report, hidden: list[str]) -> None:
    _section(sections.models(report, hidden))
    _folded(sections.differences(report, hidden))
    _folded(sections.plan(report))


def _people(report: Report, hidden: list[str]) -> None:
    _section(sections.people(report, hidden))
    _folded(sections.raters(report, hidden))
    if (reliability := sections.reliability(report)).findings:
        st.subheader(reliability.title, anchor=False)
        _section(reliability)


def _one_model(report: Report) -> None:
    model = choices.model(report)
    st.html(markup.paragraphs(sections.verdict_accuracy(report, model)))
    drawn = [charts.scatter(report, model), charts.confusion(report, model)]
    figures = [figure for figure in drawn if figure is not None]
    for column, figure in zip(st.columns(len(figures)), figures, strict=True):
        with column:
            chart(figure)
    st.html(markup.note(charts.scatter_note(report, model)))


def _groups(report: Report, hidden: list[str]) -> None:
    found = Conditions(report, choices.grouping(report))
    means = found.means(hidden)
    _section(Section(means.title, means.findings))
    if (drawn := charts.conditions(found, hidden)) is not None:
        chart(drawn)
    _section(Section(means.title, [], means.table, means.note))
    _folded(found.correlations(hidden), "Agreement within each group")


def _for_a_paper(report: Report) -> None:
    saved = ReportFiles(report, *choices.picked(report))
    labels = {
        "paper.zip": "Everything (ZIP)",
        "tables.tex": "Tables (LaTeX)",
        "agreement.svg": "Main chart (SVG)",
        "conditions.svg": "Groups (SVG)",
        "scatter.svg": "Scatter (SVG)",
        "verdicts.svg": "Verdicts (SVG)",
    }
    _files(report, labels)
    st.caption("The ZIP also has the charts as PDF, and the lists as CSV.")
    if "tables.tex" in saved.writers():
        with st.expander("LaTeX tables"):
            st.code(saved.latex(), "latex", wrap_lines=True)
    if paragraph := methods.as_text(report):
        st.code(paragraph, language=None, wrap_lines=True)
        st.caption(
            "This paragraph states only what the study has recorded. Add how raters were recruited "
            "and paid."
        )
        with st.expander("BibTeX"):
            st.code(methods.bibtex(report), language=None, wrap_lines=True)
    elif report.simulated:
        st.caption("A study with simulated ratings has no methods paragraph.")


def _files(report: Report, labels: dict[str, str]) -> None:
    """Each is made only when its button is pressed."""
    stem = re.sub(r"\W+", "-", report.study).strip("-") or "study"
    writers = ReportFiles(report, *choices.picked(report)).writers()
    with st.container(horizontal=True):
        for name, label in labels.items():
            if name in writers:
                st.download_button(
                    label,
                    writers[name],
                    f"{stem}-{name}",
                    guess_type(name)[0],
                    on_click="ignore",
                    icon=":material/download:",
                )


def _section(section: Section) -> None:
    if html := markup.section(section):
        st.html(html)


def _folded(section: Section, label: str = "") -> None:
    """Give a `label` where the title holds users' text."""
    if html := markup.section(section):
        with st.expander(label or section.title, key=f"compare-{label or section.title}"):
            st.html(html)
