"""The pieces of HTML that the Compare page and the report's file share. All text is escaped."""

from collections.abc import Callable, Sequence
from html import escape

from clozeplaus.items import BLANK, Item
from clozeplaus.report import wording
from clozeplaus.report.disagreements import Disagreement
from clozeplaus.report.figures import Report
from clozeplaus.report.tables import Table

STYLE = """<style>
.cp-answer{padding:1rem 1.2rem;border-radius:.5rem;background:#009E731a;
border-left:4px solid #009E73}
.cp-answer strong{display:block;font-size:1.3rem;line-height:1.35;font-weight:600;
margin-bottom:.3rem}
.cp-note{font-size:.875rem;opacity:.75;margin:.5rem 0 0}
.cp-scroll{overflow:auto;max-height:32rem}
.cp-table{border-collapse:collapse;width:100%;font-size:.9rem;font-variant-numeric:tabular-nums}
.cp-table th,.cp-table td{text-align:left;padding:.45rem .6rem;border-bottom:1px solid #8884}
.cp-table th{font-weight:600}
.cp-table td{white-space:nowrap}
.cp-cases>div{padding:.55rem 0;border-bottom:1px solid #8883}
.cp-cases mark{color:inherit;background:#E69F0044;font-weight:600;padding:0 .2em;border-radius:.2em}
.cp-cases .cp-note{margin:.1rem 0 0}
.cp-cases a{color:inherit;font-weight:600;white-space:nowrap}
.cp-answer,.cp-note,.cp-cases{overflow-wrap:anywhere}
@media (max-width:480px){
.cp-table{font-size:.8rem}
.cp-table th,.cp-table td{padding:.4rem .25rem}
}
</style>"""

_AROUND_BLANK = 300


def answer(report: Report) -> str:
    """The headline, what it rests on, and what to beware of."""
    finding, certainty = map(escape, wording.headline(report))
    notes = " ".join([wording.scope(report), *wording.cautions(report)]).strip()
    box = f'<div class="cp-answer" role="status"><strong>{finding}</strong> {certainty}</div>'
    return box + note(notes) if notes else box


def paragraphs(*texts: str) -> str:
    return "".join(f"<p>{escape(text)}</p>" for text in texts)


def note(text: str) -> str:
    return f'<p class="cp-note">{escape(text)}</p>'


def table(content: Table) -> str:
    def row(tag: str, cells: Sequence[str]) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>"

    body = "".join(row("td", cells) for cells in content.rows)
    return (
        '<div class="cp-scroll" tabindex="0"><table class="cp-table">'
        f"<thead>{row('th', content.header)}</thead><tbody>{body}</tbody></table></div>"
    )


def cases(found: Sequence[Disagreement], url: Callable[[Item], str] | None = None) -> str:
    """Each filler in its sentence; with `url`, linked to the Score page."""
    if not found:
        return note("There is no large disagreement.")
    return f'<div class="cp-cases">{"".join(_case(one, url) for one in found)}</div>'


def _case(one: Disagreement, url: Callable[[Item], str] | None) -> str:
    before, _, after = one.item.sentence.partition(BLANK)
    before = before if len(before) <= _AROUND_BLANK else "…" + before[-_AROUND_BLANK:]
    after = after if len(after) <= _AROUND_BLANK else after[:_AROUND_BLANK] + "…"
    account = " · ".join(filter(None, [one.item.title[:_AROUND_BLANK], one.account]))
    link = f' <a href="{escape(url(one.item))}">Open in Score</a>' if url else ""
    return (
        f"<div>{escape(before)}<mark>{escape(one.filler)}</mark>{escape(after)}"
        f'<p class="cp-note">{escape(account)}{link}</p></div>'
    )
