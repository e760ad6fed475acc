"""CLAIRE: how its ratings are spread, and its items once they are fetched."""

import plotly.graph_objects as go
import streamlit as st

from clozeplaus import settings
from clozeplaus.datasets import claire
from clozeplaus.evaluation.scoreboard import Scoreboard
from clozeplaus.items import Item, Verdict
from clozeplaus.ui import access, links, style
from clozeplaus.ui.waiting import progress_bar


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
    rows = [
        {
            "Open": links.score_url(item),
            "Id": item.id,
            "Sentence": item.sentence,
            "Fillers and mean ratings": ", ".join(
                f"{filler} {score:.1f}"
                for filler, score in zip(item.fillers, item.gold, strict=True)
            ),
            "Kind": item.kind,
            "Title": item.title,
        }
        for item in found
    ]
    opener = st.column_config.LinkColumn("Open", display_text="Score it")
    st.dataframe(rows, hide_index=True, column_config={"Open": opener})
