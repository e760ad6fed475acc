"""The context that is read with the text. It stands beside every answer, with a way to clear it."""

from html import escape

import streamlit as st

from clozeplaus.ui.score import state
from clozeplaus.ui.score.request import Wording

_SHOWN = 160


def draw(wording: Wording) -> None:
    with st.container(horizontal=True, wrap=False, vertical_alignment="center"):
        if wording.context:
            st.html(html(wording), width="stretch")
            st.button("Clear context", on_click=state.set_context, args=({},))
        elif left_behind := state.page().left_behind:
            st.caption("This is a new text, so it starts without the earlier context.")
            st.button("Keep it", type="tertiary", on_click=state.set_context, args=(left_behind,))


def html(wording: Wording) -> str:
    """Cut to a few lines."""
    heading = " › ".join(_start(text) for text in (wording.title, wording.section) if text.strip())
    lines = [f"<b>{escape(heading)}</b>"] if heading else []
    if before := wording.previous.strip():
        lines.append(f"Before: {'…' * (len(before) > _SHOWN)}{escape(before[-_SHOWN:])}")
    if after := wording.following.strip():
        lines.append(f"After: {escape(_start(after))}")
    return f'<div class="cp-context">{"<br>".join(lines)}</div>'


def _start(text: str) -> str:
    return text[:_SHOWN] + "…" * (len(text) > _SHOWN)
