"""CLAIRE: how its ratings are spread, and its items once they are fetched."""

from html import escape
from math import ceil

import plotly.graph_objects as go
import streamlit as st

from clozeplaus import settings
from clozeplaus.datasets import claire
from clozeplaus.evaluation.scoreboard import Scoreboard
from clozeplaus.items import Item, Verdict
from clozeplaus.ui import access, links, style
from clozeplaus.ui.waiting import progress_bar

_ITEMS_A_PAGE = 10


def draw(board: Scoreboard) -> None:
    st.caption(
        "CLAIRE was made by Michael Roth, Talita Anthonio and Anna Sauer for SemEval-2022 Task 7 "
        "and rated by their crowd workers. Its text is wikiHow’s, under CC BY-NC-SA 3.0."
    )
    st.markdown("**People’s mean ratings on dev**")
    style.chart(_distribution(board))
    if splits := claire.available():
        _items(splits)
    elif st.button("Fetch CLAIRE (3 MB) to browse its items", type="primary"):
        access.require_lead()
        with progress_bar() as progress:
            claire.fetch(progress=progress)
        st.rerun()


def _distribution(board: Scoreboard) -> go.Figure:
    figure = go.Figure()
    for verdict in Verdict:
        own = [pair for pair in board.gold_counts if Verdict.of(pair[0]) is verdict]
        figure.add_bar(
            x=[score for score, _ in own],
            y=[count for _, count in own],
            name=f"{style.SIGNS[verdict]} {verdict.lower()}",
            marker_color=style.COLOURS[verdict],
        )
    figure.update_yaxes(title="Fillers", fixedrange=True).update_xaxes(fixedrange=True)
    return figure.update_layout(
        height=260,
        barmode="overlay",
        margin={"l": 0, "r": 0, "t": 0, "b": 0},
        legend={"orientation": "h", "y": 1, "yanchor": "bottom"},
    )


@st.cache_resource(show_spinner=False)
def _split(name: str, folder: str) -> list[Item]:
    """`folder` is part of the cache's key."""
    return [one.item for one in claire.load(name)]


def _items(splits: list[str]) -> None:
    choose, search = st.columns([1, 3])
    split = choose.selectbox("Split", splits, index=splits.index("dev") if "dev" in splits else 0)
    wanted = search.text_input("Search titles and sentences").lower()
    items = _split(split, str(settings.current().claire_dir))
    found = [item for item in items if wanted in f"{item.title} {item.sentence}".lower()]
    if not found:
        st.caption("No item holds that text.")
        return
    rows = st.container()
    page = st.pagination(ceil(len(found) / _ITEMS_A_PAGE), key=f"claire-page-{split}-{wanted}")
    start = (page - 1) * _ITEMS_A_PAGE
    rows.caption(f"Items found: {len(found):,}. Each filler is followed by its mean rating.")
    rows.html("".join(map(_item_html, found[start : start + _ITEMS_A_PAGE])))


def _item_html(item: Item) -> str:
    """Not a row of `st.dataframe`, which would cut long text off."""
    fillers = " · ".join(
        f"{escape(filler)} <b>{score:.1f}</b>"
        for filler, score in zip(item.fillers, item.gold, strict=True)
    )
    return (
        '<div style="padding:.6rem 0;border-top:1px solid #8884;overflow-wrap:anywhere">'
        f'<small style="opacity:.75">{escape(f"{item.id} · {item.title} · {item.kind}")}</small>'
        f"<div>{escape(item.sentence)}</div><div>{fillers} &ensp;"
        f'<a style="color:inherit" href="{escape(links.score_url(item))}">Score it</a></div></div>'
    )
