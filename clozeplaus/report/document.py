"""A report as one HTML file that needs no network and names no rater."""

from collections.abc import Iterator
from datetime import date
from html import escape

import plotly.graph_objects as go
from plotly.offline import get_plotlyjs

from clozeplaus.items import BLANK
from clozeplaus.report import charts, markup, methods, sections, tables, wording
from clozeplaus.report.cloze import OwnWords
from clozeplaus.report.disagreements import Disagreements
from clozeplaus.report.figures import Report
from clozeplaus.report.phrases import called
from clozeplaus.studies import model_choice

_CHART_CONFIG = {"displayModeBar": False, "responsive": True}
_POLICY = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:"
_STYLE = """<style>
body{font:16px/1.5 system-ui,sans-serif;color:#1f2430;background:#fff;max-width:56rem;
margin:2rem auto;padding:0 1rem}
h1{margin-bottom:0;overflow-wrap:anywhere}
h2{margin:2.5rem 0 .5rem}
h2,h3{break-after:avoid}
header{margin-bottom:1.2rem}
figure{margin:1rem 0;break-inside:avoid;min-width:0}
.pair{display:grid;grid-template-columns:repeat(auto-fit,minmax(18rem,1fr));gap:0 2rem}
body .cp-scroll{max-height:none}
.cp-case{border-bottom:1px solid #8883}
summary{margin:.6rem 0;cursor:pointer}
</style>"""
_INTRODUCTION = (
    "People rated, from {low} to {high}, a word or phrase (a filler) in the blank of a sentence. "
    "Models scored the same fillers. Made with clozeplaus on {day:%Y-%m-%d}."
)
_UNFOLDED = 8


def to_html(report: Report, model: str | None, by: str | None, own_words: OwnWords) -> str:
    """`model` is the one that gets a closer look; `by` is the column to group by."""
    scale = report.scale
    title = escape(f"Models and people: {report.study}")
    return "\n".join(
        [
            '<!doctype html><html lang="en"><head><meta charset="utf-8">',
            '<meta name="viewport" content="width=device-width, initial-scale=1">',
            f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
            f"<title>{title}</title>{markup.STYLE}{_STYLE}",
            f"<script>{get_plotlyjs()}</script></head><body>",
            f"<header><h1>{title}</h1>",
            markup.note(_INTRODUCTION.format(low=scale.low, high=scale.high, day=date.today())),
            "</header>",
            *_body(report, model, by, own_words),
            # Charts that were drawn before the rest of the page have a stale width.
            '<script>dispatchEvent(new Event("resize"))</script></body></html>',
        ]
    )


def _body(report: Report, model: str | None, by: str | None, own_words: OwnWords) -> Iterator[str]:
    yield markup.answer(report, model_choice.notes(report.study))
    if report.agreement.contenders:
        yield _chart(charts.agreement(report, label_width=60))
    if report.models:
        yield _section(sections.models(report)) + _section(sections.pairs(report))
    if report.raters:
        yield _section(sections.people(report)) + _section(sections.precision(report))
    if by:
        yield _section(sections.breakdown(report, by))
    if model:
        yield f"<h2>A closer look at {escape(called(model))}</h2>"
        yield markup.paragraphs(wording.verdict_accuracy(report, model))
        drawn = [charts.scatter(report, model), charts.confusion(report, model)]
        yield f'<div class="pair">{"".join(_chart(one) for one in drawn if one is not None)}</div>'
        yield markup.note(charts.scatter_note(report, model))
        yield "<h3>Where it and people disagree</h3>" + _cases(Disagreements(report, model))
    if report.alpha.n:
        yield "<h2>Where people disagree</h2>" + _cases(Disagreements(report))
    if own_words.items:
        yield "<h2>Raters’ own words</h2>" + markup.note(f"{wording.CLOZE} {own_words.problem}")
        yield _folded(
            [
                markup.sentence(one.item, BLANK) + markup.table(tables.words(one))
                for one in own_words.items
            ]
        )
    if report.gold:
        yield _section(sections.gold(report))
    if report.raters:
        yield "<h2>Methods</h2>" + markup.paragraphs(methods.as_text(report))
    yield _section(sections.versions(report))


def _section(content: sections.Section) -> str:
    html = markup.section(content)
    return html and f"<h2>{escape(content.title)}</h2>{html}"


def _cases(found: Disagreements) -> str:
    cases = [markup.case(one) for one in found.described(found.rows)]
    return _folded(cases) or markup.note("There is no large disagreement.")


def _folded(parts: list[str]) -> str:
    first, rest = "".join(parts[:_UNFOLDED]), parts[_UNFOLDED:]
    if not rest:
        return first
    return f"{first}<details><summary>{len(rest):,} more</summary>{''.join(rest)}</details>"


def _chart(figure: go.Figure) -> str:
    figure.update_layout(template="plotly_white", font={"family": "system-ui, sans-serif"})
    drawn = figure.to_html(include_plotlyjs=False, full_html=False, config=_CHART_CONFIG)
    return f"<figure>{drawn}</figure>"
