"""Compare's lists of fillers, from which an item opens with the lead's actions."""

import math
from functools import partial
from typing import Any

import streamlit as st

from clozeplaus.report import markup, sheets
from clozeplaus.report.disagreements import Disagreements
from clozeplaus.report.figures import Report
from clozeplaus.report.phrases import counted
from clozeplaus.ui.compare import choices
from clozeplaus.ui.links import score_url
from clozeplaus.ui.studies.tables import with_open_buttons

_A_PAGE = 10
_WITH_MODEL, _AMONG_PEOPLE = "A model and people", "Among people"
_HEADINGS = {"ratings": "n", "mean_rating": "mean", "sd": "SD", "mean_z": "mean z"}


def grid(report: Report) -> None:
    frame = sheets.fillers(report).dropna(axis="columns", how="all")
    frame = frame.rename(columns={"open": "open (column)"})  # the buttons' column has that name
    columns: dict[str, Any] = {"item": {}, "filler": {}}
    for name, heading in _HEADINGS.items():
        if name in frame:
            digits = None if name == "ratings" else "%.2f"
            columns[name] = st.column_config.NumberColumn(heading, format=digits)
    others = [name for name in (*report.models, *frame.columns) if name in frame]
    columns |= {name: {} for name in others if name not in columns and frame[name].ne("").any()}
    item_ids, open_item = report.rated["item_id"].tolist(), partial(choices.open_item, report)
    with_open_buttons(frame, columns, item_ids, open_item, "compare-fillers")
    st.caption(
        "Each filler’s number of ratings, their mean and standard deviation, and the models’ "
        "scores. Click a heading to sort."
    )


def disagreements(report: Report) -> None:
    sides = [_WITH_MODEL] * bool(report.models) + [_AMONG_PEOPLE]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        side = st.segmented_control("Between", sides, default=sides[0], required=True)
        model = choices.model(report) if side == _WITH_MODEL else None
    found = Disagreements(report, model)
    if not found.rows:
        alone = model is None and not report.alpha.n
        st.caption("No filler has two ratings." if alone else "There is no large disagreement.")
        return
    st.caption(f"{counted(len(found.rows), 'disagreement')}, the largest first.")
    cases, pages = st.container(gap=None), math.ceil(len(found.rows) / _A_PAGE)
    key = f"compare-page-{report.data.study.id}-{model}-{pages}"
    page = st.pagination(pages, key=key) if pages > 1 else 1
    rows = found.rows[(page - 1) * _A_PAGE : page * _A_PAGE]
    for filler_id, one in zip(
        report.fillers["filler_id"][rows], found.described(rows), strict=True
    ):
        with cases, st.container(horizontal=True, vertical_alignment="center", wrap=False):
            st.html(markup.case(one, score_url(one.item)))
            if st.button(
                "Open item",
                key=f"compare-open-{filler_id}",
                help="See its ratings and comments; correct, adjudicate or retire it, or ask for "
                "more raters.",
            ):
                choices.open_item(report, one.item_id)
