"""The ranked cards. Clicking one opens the reasons for its score beneath it."""

from html import escape

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from clozeplaus.items import Item, Verdict
from clozeplaus.results import FillerResult, Result, format_raw
from clozeplaus.ui import style
from clozeplaus.ui.score import components, headline, state


def draw(item: Item, result: Result, original: str | None) -> DeltaGenerator | None:
    """Returns the place beneath the open card, to be filled when the rest of the page is drawn."""
    beneath = None
    with st.container(gap="xxsmall"):
        for filler in result.ranked():
            is_open = filler.text == state.page().open_card
            with st.container(gap="xxsmall"):
                _card(item, filler, is_open=is_open, is_original=filler.text == original)
                if is_open:
                    beneath = st.container(border=True)
    return beneath


def plain_html(item: Item, filler: FillerResult) -> str:
    """A card that does not open."""
    return f'<div class="cp-row" style="--tint:{_tint(filler)}">{_content(item, filler, "")}</div>'


def _card(item: Item, filler: FillerResult, *, is_open: bool, is_original: bool) -> None:
    tag = '<span class="cp-tag">original</span>' if is_original else ""
    html = f'{_content(item, filler, tag)}<span class="cp-why">Why?</span>'
    data = {"html": html, "tint": _tint(filler), "open": is_open}
    components.draw("card", filler.text, data, lambda _: state.toggle_card(filler.text))


def _content(item: Item, filler: FillerResult, tag: str) -> str:
    if filler.verdict:
        label = f"{style.SIGNS[filler.verdict]} {filler.verdict}"
    else:
        name, first = next(iter(filler.models.items()))
        label = f"{name.partition(':')[0]} {format_raw(first.raw)}"
    return (
        f'<span class="cp-text">{style.sentence_html(item, filler.text)}</span>{tag}'
        f'<span class="cp-verdict">{escape(label)}</span>'
        f'<span class="cp-score">{headline.standing(filler)}</span>'
    )


def _tint(filler: FillerResult) -> str:
    return style.COLOURS[filler.verdict or Verdict.NEUTRAL]
