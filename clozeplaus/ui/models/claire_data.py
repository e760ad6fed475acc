"""A closer look at CLAIRE: one model's errors on dev, the spread of ratings, and the items."""

from html import escape
from math import ceil

import plotly.graph_objects as go
import streamlit as st

from clozeplaus import settings
from clozeplaus.datasets import claire
from clozeplaus.evaluation.measuring import ContrastFigures
from clozeplaus.evaluation.scoreboard import COMMONEST, Scoreboard, figure
from clozeplaus.items import Item, Verdict
from clozeplaus.ui import access, style
from clozeplaus.ui.models.standing import CurrentFigures
from clozeplaus.ui.score.request import score_url
from clozeplaus.ui.waiting import progress_bar

_SETS = {
    "near-misses": "How-to near misses (our own, model-labelled)",
    "plain": "Everyday how-to sentences (our own, model-labelled)",
    "danger": "Dangerous near misses (our own, model-labelled)",
    "visitor": "Sentences as a visitor would type them (our own, model-labelled)",
    "comve-dev": "ComVE, dev split",
    "piqa": "PIQA, a sample",
}


def draw_errors(current: CurrentFigures) -> None:
    name = st.selectbox("Model", [name for name in current.dev if name != COMMONEST])
    figures = current.dev[name]
    left, right = st.columns(2, gap="large")
    with left:
        st.markdown("**Verdicts on dev: people’s against the model’s**")
        names = [f"{style.SIGNS[verdict]} {verdict.lower()}" for verdict in Verdict]
        matrix = go.Figure(
            go.Heatmap(
                z=figures.confusion,
                x=names,
                y=names,
                texttemplate="%{z}",
                colorscale="Purples",
                showscale=False,
                hoverinfo="skip",
            )
        )
        matrix.update_xaxes(title="The model", fixedrange=True)
        matrix.update_yaxes(title="People", autorange="reversed", fixedrange=True)
        style.chart(matrix.update_layout(height=300, margin={"l": 0, "r": 0, "t": 0, "b": 0}))
    with right:
        st.markdown("**By clarification kind, on dev**")
        rows = [
            {"Kind": kind, "Accuracy": figure(one["accuracy"]), "ρ": figure(one["spearman"])}
            for kind, one in figures.by_kind.items()
        ]
        st.table(rows, hide_index=True, border="horizontal")
        st.text(current.notes[name])
    if figures.common_sense:
        _common_sense(figures.common_sense)


def _common_sense(sets: dict[str, ContrastFigures]) -> None:
    st.markdown("**Common sense: a right filler against a close but wrong one**")
    rows = [
        {
            "Set": _SETS.get(name, name),
            "Items": f"{one.items:,}",
            "Right filler ranked first": f"{one.right_first:.1%}",
            "Right fillers called plausible": f"{one.right_plausible:.1%}",
            "Wrong fillers called plausible": f"{one.wrong_plausible:.1%}",
        }
        for name, one in sets.items()
    ]
    st.table(rows, hide_index=True, border="horizontal")
    st.caption("No model was trained on these items.")


_ITEMS_A_PAGE = 10


def draw_items(board: Scoreboard) -> None:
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
        f'<a style="color:inherit" href="{escape(score_url(item))}">Score it</a></div></div>'
    )
