"""Compare's files. Each is made only when its button is pressed."""

import re
from pathlib import Path

import streamlit as st

from clozeplaus.report import files, methods
from clozeplaus.report.figures import Report
from clozeplaus.report.files import ReportFiles
from clozeplaus.ui.compare import choices

_TYPES = {
    ".html": "text/html",
    ".csv": "text/csv",
    ".svg": "image/svg+xml",
    ".zip": "application/zip",
}


def report_and_table(report: Report) -> None:
    _buttons(report, {"report.html": "Report (HTML)", "fillers.csv": "Ratings and scores (CSV)"})
    st.caption(
        "The report is one file that opens offline and names no rater. The CSV has each filler’s "
        "mean rating, SD and every model’s score. Both follow the filters above."
    )


def for_a_paper(report: Report) -> None:
    st.code(methods.as_text(report), language=None, wrap_lines=True)
    st.caption(
        "This paragraph states what the study has recorded, and its present rules. Add how raters "
        "were recruited and paid."
    )
    with st.expander("BibTeX"):
        st.code(methods.bibtex(report), language=None, wrap_lines=True)
    if report.models:
        with st.expander("LaTeX tables"):
            st.code(files.latex_tables(report, choices.picked(report)[1]), "latex", wrap_lines=True)
    labels = {
        "paper.zip": "Everything (ZIP)",
        "tables.tex": "Tables (LaTeX)",
        "agreement.svg": "Main chart (SVG)",
        "scatter.svg": "Scatter (SVG)",
        "verdicts.svg": "Verdicts (SVG)",
    }
    _buttons(report, labels)
    st.caption("The ZIP also has the charts as PDF, the paragraph as LaTeX, and the lists as CSV.")


def _buttons(report: Report, labels: dict[str, str]) -> None:
    stem = re.sub(r"\W+", "-", report.study).strip("-") or "study"
    writers = ReportFiles(report, *choices.picked(report)).writers()
    with st.container(horizontal=True):
        for name, label in labels.items():
            if name in writers:
                st.download_button(
                    label,
                    writers[name],
                    f"{stem}-{name}",
                    _TYPES.get(Path(name).suffix, "text/plain"),
                    on_click="ignore",
                    icon=":material/download:",
                )
