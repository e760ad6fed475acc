"""A report as one HTML file that needs no network and names no rater."""

from collections.abc import Iterator
from datetime import date
from html import escape

import plotly.graph_objects as go
from plotly.offline import get_plotlyjs

from clozeplaus.report import charts, disagreements, markup, tables, wording
from clozeplaus.report.figures import Report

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
</style>"""
_INTRODUCTION = (
    "People rated, from 1 to 5, how plausible a word or phrase (a filler) is in the blank of a "
    "how-to instruction. Language models scored the same fillers."
)


def to_html(report: Report) -> str:
    title = escape(f"Models and people: {report.study}")
    return "\n".join(
        [
            '<!doctype html><html lang="en"><head><meta charset="utf-8">',
            '<meta name="viewport" content="width=device-width, initial-scale=1">',
            f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
            f"<title>{title}</title>{markup.STYLE}{_STYLE}",
            f"<script>{get_plotlyjs()}</script></head><body>",
            f"<header><h1>{title}</h1>",
            markup.note(f"{_INTRODUCTION} Made with clozeplaus on {date.today():%Y-%m-%d}."),
            "</header>",
            *_sections(report),
            # Charts that were drawn before the rest of the page have a stale width.
            '<script>dispatchEvent(new Event("resize"))</script></body></html>',
        ]
    )


def _sections(report: Report) -> Iterator[str]:
    yield markup.answer(report)
    if report.agreement.contenders:
        yield _chart(charts.correlations(report))
    if report.models:
        yield markup.table(tables.models(report)) + markup.note(wording.SPEARMAN)

    yield "<h2>The human yardstick</h2>"
    yield markup.paragraphs(wording.yardstick(report), wording.reliability(report))
    if report.yardstick.people is not None:
        yield _chart(charts.yardstick(report, named=False)) + markup.note(wording.YARDSTICK)

    for model in report.models[:1]:
        yield f"<h2>A closer look at {escape(wording.called(model))}</h2>"
        yield markup.paragraphs(wording.verdict_accuracy(report, model))
        pair = _chart(charts.scatter(report, model)) + _chart(charts.confusion(report, model))
        yield f'<div class="pair">{pair}</div>' + markup.note(wording.scatter(report, model))
        yield "<h3>Where it and people part</h3>"
        yield markup.cases(disagreements.with_model(report, model))
    if report.alpha.n:
        yield "<h2>Where people disagree</h2>" + markup.cases(disagreements.among_people(report))
    if report.gold:
        yield "<h2>Against the gold scores</h2>" + markup.paragraphs(wording.gold(report))
        yield markup.table(tables.gold(report)) + markup.note(wording.GOLD)
    if report.agreement.differences:
        yield "<h2>Model against model</h2>" + markup.paragraphs(wording.DIFFERENCES)
        yield markup.table(tables.differences(report))
    if report.versions:
        yield "<h2>Versions</h2>" + markup.table(tables.versions(report))


def _chart(figure: go.Figure) -> str:
    figure.update_layout(template="plotly_white", font={"family": "system-ui, sans-serif"})
    drawn = figure.to_html(include_plotlyjs=False, full_html=False, config=_CHART_CONFIG)
    return f"<figure>{drawn}</figure>"
