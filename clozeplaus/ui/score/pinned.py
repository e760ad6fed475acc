"""A pinned wording beside the present one, with each filler's two scores."""

import re
from difflib import SequenceMatcher
from html import escape

import streamlit as st

from clozeplaus.errors import ClozeplausError
from clozeplaus.results import FillerResult, Result, format_score
from clozeplaus.ui import style
from clozeplaus.ui.score import context, headline, scores, state
from clozeplaus.ui.score.request import Wording


def draw(pinned: Wording, present: Wording, result: Result) -> None:
    with st.container(border=True, gap="xsmall"):
        if pinned == present:
            st.write("**This wording is pinned.** Change the text and press Score to compare.")
        else:
            _compare(pinned, present, result)
        st.button("Unpin", on_click=state.unpin)


def _compare(pinned: Wording, present: Wording, result: Result) -> None:
    same_context = pinned.context == present.context
    for label, wording, other in (("Pinned", pinned, present), ("Now", present, pinned)):
        text = _with_changes_marked(wording.text, other.text)
        read_with = context.html(wording) if wording.context else " <i>(with no context)</i>"
        st.html(f"<b>{label}:</b> {text}{'' if same_context else read_with}")
    try:
        earlier = scores.of(pinned.item(filler.text for filler in result.fillers))
    except ClozeplausError as error:
        style.notice(f"The pinned wording cannot be scored. {error}", "error")
        return
    by_text = {filler.text: filler for filler in earlier.fillers}
    rows = "".join(_row(by_text[filler.text], filler) for filler in result.ranked())
    headings = "".join(f'<th scope="col">{one}</th>' for one in ("Pinned", "Now", "Difference"))
    st.html(f'<table class="cp-table cp-wordings"><tr><td></td>{headings}</tr>{rows}</table>')


def _with_changes_marked(text: str, other: str) -> str:
    own, others = (re.findall(r"\w+|\W", one) for one in (text, other))
    parts = []
    for change, start, end, _, _ in SequenceMatcher(None, own, others).get_opcodes():
        part = escape("".join(own[start:end]))
        parts.append(part if change == "equal" else f"<u><b>{part}</b></u>")
    return "".join(parts)


def _row(earlier: FillerResult, now: FillerResult) -> str:
    if earlier.score is None or now.score is None:
        ranks = headline.standing(earlier), headline.standing(now)
        cells = "<td>{}</td><td>{}</td>".format(*ranks)
        difference = "same rank" if ranks[0] == ranks[1] else "other rank"
    else:
        cells = style.score_cell(earlier.score) + style.score_cell(now.score)
        # Of the scores as shown, so that the row adds up.
        change = float(format_score(now.score)) - float(format_score(earlier.score))
        difference = f"{change:+.1f}".replace("-", "−") if change else "0.0"
    return f'<tr><th scope="row">{escape(now.text)}</th>{cells}<td>{difference}</td></tr>'
