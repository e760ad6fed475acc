"""A report as HTML: the pieces that Compare shows, and one file that needs no network.

All text is escaped, and the file names no rater.
"""

from collections.abc import Iterator, Sequence
from datetime import date
from html import escape

import plotly.graph_objects as go
from plotly.offline import get_plotlyjs

from clozeplaus.items import BLANK, Item
from clozeplaus.report import charts, fillers, headline, methods, sections
from clozeplaus.report.conditions import Conditions
from clozeplaus.report.figures import Report
from clozeplaus.report.fillers import Disagreement, Disagreements, OwnWords
from clozeplaus.report.tables import Cell, Section, Table, called

STYLE = """<style>
.cp-answer,.cp-warning{padding:1rem 1.2rem;border-radius:.5rem;background:#009E731a;
border-left:4px solid #009E73}
.cp-answer strong{display:block;font-size:1.3rem;line-height:1.35;font-weight:600;
margin-bottom:.3rem}
.cp-warning{padding:.6rem 1.2rem;margin-top:.5rem;background:#E69F0022;border-color:#E69F00;
font-size:.9rem}
.cp-note{font-size:.875rem;opacity:.75;margin:.5rem 0 0}
.cp-scroll{overflow:auto;max-height:46rem}
.cp-table{border-collapse:collapse;width:100%;font-size:.9rem;font-variant-numeric:tabular-nums}
.cp-table th,.cp-table td{text-align:left;padding:.4rem .6rem;border-bottom:1px solid #8884}
.cp-table th{font-weight:600;vertical-align:bottom}
.cp-table td{white-space:nowrap;vertical-align:top}
.cp-table td.cp-text,.cp-table small.cp-text{white-space:normal;overflow-wrap:anywhere;
min-width:8em}
.cp-table small{display:block;opacity:.7;font-size:.78rem}
.cp-case{padding:.55rem 0}
.cp-case mark{color:inherit;background:#E69F0044;font-weight:600;padding:0 .2em;border-radius:.2em}
.cp-case .cp-note{margin:.1rem 0 0}
.cp-case a{color:inherit;font-weight:600;white-space:nowrap}
.cp-answer,.cp-warning,.cp-note,.cp-case,.cp-finding{overflow-wrap:anywhere}
@media (max-width:480px){
.cp-table{font-size:.8rem}
.cp-table th,.cp-table td{padding:.4rem .25rem}
}
</style>"""

_CHART_CONFIG = {"displayModeBar": False, "responsive": True}
_POLICY = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:"
_FILE_STYLE = """<style>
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
    "{who} rated, from {low} to {high}, a word or phrase (a filler) in the blank of a sentence. "
    "Models scored the same fillers. Made with clozeplaus on {day:%Y-%m-%d}."
)
_UNFOLDED = 8
_AROUND_BLANK = 300
_LONGEST_UNWRAPPED = 24


def answer(report: Report, notes: Sequence[str]) -> str:
    """The headline, what it rests on, and what to beware of."""
    finding, certainty = map(escape, headline.answer(report))
    html = f'<div class="cp-answer" role="status"><strong>{finding}</strong> {certainty}</div>'
    for warning in headline.warnings(report):
        html += f'<div class="cp-warning" role="note">{escape(warning)}</div>'
    rest = " ".join([headline.scope(report), *notes]).strip()
    return html + note(rest) if rest else html


def paragraphs(*texts: str) -> str:
    return "".join(f'<p class="cp-finding">{escape(text)}</p>' for text in texts if text)


def note(text: str) -> str:
    return f'<p class="cp-note">{escape(text)}</p>'


def section(content: Section) -> str:
    """Without its title."""
    html = paragraphs(*content.findings)
    if content.table and content.has_table:
        html += table(content.table) + (note(content.note) if content.note else "")
    return html


def table(content: Table) -> str:
    head = "".join(f"<th>{escape(cell)}</th>" for cell in content.header)
    body = "".join(f"<tr>{''.join(map(_cell, cells))}</tr>" for cells in content.rows)
    return (
        '<div class="cp-scroll" tabindex="0"><table class="cp-table">'
        f"<thead><tr>{head}</tr></thead><tbody>{body}</tbody></table></div>"
    )


def case(one: Disagreement, score_url: str = "") -> str:
    """A filler in its sentence, and who gave it what."""
    link = f' <a href="{escape(score_url)}">Open in Score</a>' if score_url else ""
    return sentence(one.item, one.filler, one.account, link)


def sentence(item: Item, filler: str, account: str = "", more_html: str = "") -> str:
    before, _, after = item.sentence.partition(BLANK)
    before = before if len(before) <= _AROUND_BLANK else "…" + before[-_AROUND_BLANK:]
    after = after if len(after) <= _AROUND_BLANK else after[:_AROUND_BLANK] + "…"
    under = " · ".join(filter(None, [item.title[:_AROUND_BLANK], account]))
    return (
        f'<div class="cp-case">{escape(before)}<mark>{escape(filler)}</mark>{escape(after)}'
        f'<p class="cp-note">{escape(under)}{more_html}</p></div>'
    )


def _cell(cell: Cell) -> str:
    if isinstance(cell, str):
        return _element("td", cell)
    return f"<td>{cell.value}{_element('small', cell.remark)}</td>"


def _element(tag: str, text: str) -> str:
    wrapped = ' class="cp-text"' * (len(text) > _LONGEST_UNWRAPPED)
    return f"<{tag}{wrapped}>{escape(text)}</{tag}>"


def document(report: Report, model: str | None, by: Conditions | None, own_words: OwnWords) -> str:
    """`model` is the one that gets a closer look; `by` has the groups."""
    scale, who = report.scale, "Simulated raters" if report.simulated else "People"
    title = escape(f"Models and {who.lower()}: {report.study}")
    introduction = _INTRODUCTION.format(who=who, low=scale.low, high=scale.high, day=date.today())
    return "\n".join(
        [
            '<!doctype html><html lang="en"><head><meta charset="utf-8">',
            '<meta name="viewport" content="width=device-width, initial-scale=1">',
            f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
            f"<title>{title}</title>{STYLE}{_FILE_STYLE}",
            f"<script>{get_plotlyjs()}</script></head><body>",
            f"<header><h1>{title}</h1>",
            note(introduction),
            "</header>",
            *_body(report, model, by, own_words),
            # Charts that were drawn before the rest of the page have a stale width.
            '<script>dispatchEvent(new Event("resize"))</script></body></html>',
        ]
    )


def _body(
    report: Report, model: str | None, by: Conditions | None, own_words: OwnWords
) -> Iterator[str]:
    yield answer(report, headline.cautions(report)[len(headline.warnings(report)) :])
    if report.has_correlation:
        yield _chart(charts.agreement(report, label_width=60))
    yield _titled(sections.models(report)) + _titled(sections.differences(report))
    yield _titled(sections.people(report)) + _titled(sections.reliability(report))
    yield _titled(sections.plan(report))
    if by:
        drawn = charts.conditions(by, label_width=60)
        yield _titled(by.means()) + ("" if drawn is None else _chart(drawn))
        yield _titled(by.correlations())
    if model:
        yield f"<h2>A closer look at {escape(called(model))}</h2>"
        yield paragraphs(sections.verdict_accuracy(report, model))
        both = [charts.scatter(report, model), charts.confusion(report, model)]
        yield f'<div class="pair">{"".join(_chart(one) for one in both if one is not None)}</div>'
        yield note(charts.scatter_note(report, model))
        yield "<h3>Where it and people disagree</h3>" + _cases(Disagreements(report, model))
    if report.alpha.n:
        yield "<h2>Where people disagree</h2>" + _cases(Disagreements(report))
    if own_words.items:
        yield "<h2>Raters’ own words</h2>" + note(f"{fillers.CLOZE} {own_words.problem}")
        yield _folded([sentence(one.item, BLANK) + table(one.table()) for one in own_words.items])
    yield _titled(sections.gold(report)) + _titled(Section("Methods", [methods.as_text(report)]))
    yield _titled(sections.versions(report))


def _titled(content: Section) -> str:
    html = section(content)
    return html and f"<h2>{escape(content.title)}</h2>{html}"


def _cases(found: Disagreements) -> str:
    cases = [case(one) for one in found.described(found.rows)]
    return _folded(cases) or note("There is no large disagreement.")


def _folded(parts: list[str]) -> str:
    first, rest = "".join(parts[:_UNFOLDED]), parts[_UNFOLDED:]
    if not rest:
        return first
    return f"{first}<details><summary>{len(rest):,} more</summary>{''.join(rest)}</details>"


def _chart(figure: go.Figure) -> str:
    figure.update_layout(template="plotly_white", font={"family": "system-ui, sans-serif"})
    drawn = figure.to_html(include_plotlyjs=False, full_html=False, config=_CHART_CONFIG)
    return f"<figure>{drawn}</figure>"
