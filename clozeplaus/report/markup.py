"""The pieces of HTML that the Compare page and the report's file share. All text is escaped."""

from collections.abc import Sequence
from html import escape

from clozeplaus.items import BLANK, Item
from clozeplaus.report import headline
from clozeplaus.report.disagreements import Disagreement
from clozeplaus.report.figures import Report
from clozeplaus.report.sections import Section
from clozeplaus.report.tables import Cell, TextTable

STYLE = """<style>
.cp-answer,.cp-overlap{padding:1rem 1.2rem;border-radius:.5rem;background:#009E731a;
border-left:4px solid #009E73}
.cp-answer strong{display:block;font-size:1.3rem;line-height:1.35;font-weight:600;
margin-bottom:.3rem}
.cp-overlap{padding:.6rem 1.2rem;margin-top:.5rem;background:#E69F0022;border-color:#E69F00;
font-size:.9rem}
.cp-note{font-size:.875rem;opacity:.75;margin:.5rem 0 0}
.cp-scroll{overflow:auto;max-height:36rem}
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
.cp-answer,.cp-overlap,.cp-note,.cp-case,.cp-finding{overflow-wrap:anywhere}
@media (max-width:480px){
.cp-table{font-size:.8rem}
.cp-table th,.cp-table td{padding:.4rem .25rem}
}
</style>"""

_AROUND_BLANK = 300
_LONGEST_UNWRAPPED = 24


def answer(report: Report, more_cautions: Sequence[str] = ()) -> str:
    """The headline, what it rests on, and what to beware of."""
    finding, certainty = map(escape, headline.answer(report))
    html = f'<div class="cp-answer" role="status"><strong>{finding}</strong> {certainty}</div>'
    if overlap := headline.overlap(report):
        html += f'<div class="cp-overlap" role="note">{escape(overlap)}</div>'
    notes = " ".join([headline.scope(report), *headline.cautions(report), *more_cautions]).strip()
    return html + note(notes) if notes else html


def paragraphs(*texts: str) -> str:
    return "".join(f'<p class="cp-finding">{escape(text)}</p>' for text in texts if text)


def note(text: str) -> str:
    return f'<p class="cp-note">{escape(text)}</p>'


def section(content: Section) -> str:
    """Without its title."""
    html = paragraphs(*content.findings)
    if content.table and content.table.rows:
        html += table(content.table) + (note(content.note) if content.note else "")
    return html


def table(content: TextTable) -> str:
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
