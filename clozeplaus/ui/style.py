"""Verdict colours, and the ways to show users' text as text.

Streamlit parses Markdown nearly everywhere, so users' text goes only through these functions,
`st.text`, `st.dataframe` cells or selectbox options.
"""

from collections.abc import Iterable
from html import escape

import plotly.graph_objects as go
import streamlit as st

from clozeplaus.items import BLANK, Item, Verdict
from clozeplaus.results import format_score

# From the Okabe-Ito palette, which colour-blind readers can tell apart. A sign goes with each.
COLOURS = {
    Verdict.IMPLAUSIBLE: "#D55E00",
    Verdict.NEUTRAL: "#8A8F98",
    Verdict.PLAUSIBLE: "#0072B2",
}
SIGNS = {Verdict.IMPLAUSIBLE: "✕", Verdict.NEUTRAL: "~", Verdict.PLAUSIBLE: "✓"}

_TINTS = {"error": "#D55E00", "warning": "#E69F00", "info": "#0072B2", "success": "#009E73"}


def notice(text: str, kind: str = "info") -> None:
    """An alert (error, warning, info or success) that may hold users' text."""
    tint, role = _TINTS[kind], "alert" if kind == "error" else "status"
    st.html(
        f'<div role="{role}" style="padding:.7rem 1rem;border-radius:.5rem;background:{tint}22;'
        f'border-left:4px solid {tint};white-space:pre-wrap;overflow-wrap:anywhere">'
        f"{escape(text)}</div>"
    )


def sentence_html(item: Item, filler: str) -> str:
    """The item's sentence with `filler` marked in the blank."""
    before, _, after = item.sentence.partition(BLANK)
    return (
        f'<span style="overflow-wrap:anywhere">{escape(before)}<mark style="color:inherit;'
        'background:#E69F0044;font-weight:600;padding:0 .2em;border-radius:.2em">'
        f"{escape(filler)}</mark>{escape(after)}</span>"
    )


def with_markup(text: str, replacements: Iterable[tuple[int, int, str]]) -> str:
    """`text` as HTML, with each (start, end, markup) in place of that stretch of it."""
    parts, at = [], 0
    for start, end, markup in sorted(replacements):
        parts += [escape(text[at:start]), markup]
        at = end
    return "".join(parts) + escape(text[at:])


def headline(text: str) -> None:
    """A heading that may hold users' text."""
    st.html(f'<h3 class="cp-headline">{escape(text)}</h3>')


def score_cell(score: float, *, strong: bool = True) -> str:
    """A table's cell in the verdict's colour, with its sign. A weak one is paler."""
    verdict = Verdict.of(score)
    look = "33;font-weight:700" if strong else "14;opacity:.8"
    return (
        f'<td style="background:{COLOURS[verdict]}{look}" title="{verdict.lower()}">'
        f"{SIGNS[verdict]} {format_score(score)}</td>"
    )


def chart_label(text: str) -> str:
    """Users' text for Plotly, which reads a few HTML tags. Use it on a category axis."""
    return escape(text, quote=False)


def chart(figure: go.Figure) -> None:
    st.plotly_chart(figure, config={"displayModeBar": False})
