"""The files that a report can be saved as."""

import io
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import plotly.graph_objects as go

from clozeplaus.errors import InputError
from clozeplaus.progress import Progress, silent
from clozeplaus.report import charts, document, headline, latex, methods, sections, sheets
from clozeplaus.report.cloze import OwnWords
from clozeplaus.report.figures import Report

# Which file a name's ending asks for.
BY_SUFFIX = {
    ".html": "report.html",
    ".csv": "fillers.csv",
    ".tex": "tables.tex",
    ".txt": "methods.txt",
    ".bib": "references.bib",
    ".svg": "agreement.svg",
    ".pdf": "agreement.pdf",
    ".zip": "paper.zip",
}

_WIDE_INCHES, _NARROW_INCHES = 6.5, 3.6


@dataclass(frozen=True)
class ReportFiles:
    """`model` gets the closer look, and `by` is the column that the fillers are grouped by.

    With `ask_model`, a file that holds raters' own words gets the language model's alternatives.
    """

    report: Report
    model: str | None
    by: str | None
    ask_model: bool = True
    progress: Progress = silent

    @cached_property
    def own_words(self) -> OwnWords:
        return OwnWords.of(self.report, self.ask_model, self.progress)

    def writers(self) -> dict[str, Callable[[], str | bytes]]:
        """By name, the files that the report has content for."""
        report = self.report
        found: dict[str, Callable[[], str | bytes]] = {
            "report.html": lambda: document.to_html(report, self.model, self.by, self.own_words),
            "fillers.csv": lambda: sheets.to_csv(sheets.fillers(report)),
        }
        if not report.raters:
            return found
        found |= {
            "methods.txt": lambda: methods.as_text(report) + "\n",
            "methods.tex": lambda: methods.as_latex(report),
            "references.bib": lambda: methods.bibtex(report),
            "disagreements.csv": lambda: sheets.to_csv(sheets.disagreements(report)),
        }
        if report.models:
            found["tables.tex"] = lambda: latex_tables(report, self.by)
        if not report.data.own_words.empty:
            found["cloze.csv"] = lambda: sheets.to_csv(sheets.own_words(self.own_words.items))
        if report.agreement.contenders:
            found |= _chart_files(
                "agreement", lambda: charts.agreement(report, label_width=60), _WIDE_INCHES
            )
        if model := self.model:
            found |= _chart_files("scatter", lambda: charts.scatter(report, model), _NARROW_INCHES)
            if report.scores[model].verdicts is not None:
                found |= _chart_files(
                    "verdicts", lambda: charts.confusion(report, model), _NARROW_INCHES
                )
        return found | {"paper.zip": lambda: _zipped(found)}

    def named(self, path: Path) -> str | bytes:
        """The file with the path's name, or else the one that its ending asks for."""
        writers = self.writers()
        name = path.name if path.name in writers else BY_SUFFIX[path.suffix.lower()]
        if name not in writers:
            raise InputError(f"Cannot write {path.name}. {' '.join(headline.answer(self.report))}")
        return writers[name]()


def check_name(path: Path) -> None:
    if path.suffix.lower() not in BY_SUFFIX:
        raise InputError(
            f"Cannot write a report as {path.name}. End the name in .html or .csv, or for a paper "
            "in .tex, .txt, .bib, .svg, .pdf or .zip."
        )


def latex_tables(report: Report, by: str | None) -> str:
    shown = {
        "models": sections.models(report),
        "people": sections.people(report),
        "pairs": sections.pairs(report, report.best),  # all pairs would not fit on a page
    }
    if by:
        shown["groups"] = sections.breakdown(report, by)
    scope = " ".join([headline.scope(report), headline.overlap(report)]).strip()
    return "% Needs \\usepackage{booktabs}.\n" + "\n".join(
        latex.table(one.table, f"{one.title}. {one.note} {scope}", label)
        for label, one in shown.items()
        if one.table and one.table.rows
    )


def _chart_files(
    stem: str, chart: Callable[[], go.Figure], inches: float
) -> dict[str, Callable[[], str | bytes]]:
    def writer(kind: str) -> Callable[[], bytes]:
        def write() -> bytes:
            from clozeplaus.report import drawing  # Matplotlib is slow to import

            return drawing.save(chart(), kind, inches)

        return write

    return {f"{stem}.{kind}": writer(kind) for kind in ("svg", "pdf")}


def _zipped(writers: dict[str, Callable[[], str | bytes]]) -> bytes:
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, write in writers.items():
            archive.writestr(name, write())
    return file.getvalue()
