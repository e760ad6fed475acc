"""Compare's tabs that list fillers and words, from which an item opens with the lead's actions."""

import math
from functools import partial
from typing import Any

import streamlit as st

from clozeplaus.errors import ModelError
from clozeplaus.items import BLANK
from clozeplaus.phrases import counted
from clozeplaus.report import fillers, markup
from clozeplaus.report.figures import Report
from clozeplaus.report.fillers import Cloze, Disagreements
from clozeplaus.report.tables import shortened
from clozeplaus.results import ENSEMBLE
from clozeplaus.studies import items
from clozeplaus.ui.compare import choices
from clozeplaus.ui.score.request import score_url
from clozeplaus.ui.studies import item_view, page
from clozeplaus.ui.style import notice
from clozeplaus.ui.waiting import progress_bar

_A_PAGE = 10
_WITH_MODEL, _AMONG_PEOPLE = "A model and people", "Among people"
_HEADINGS = {"ratings": "n", "mean_rating": "mean", "sd": "SD", "mean_z": "mean z"}


def grid(report: Report, hidden: list[str]) -> None:
    unwanted = hidden + [ENSEMBLE] * bool(report.ensemble_is)
    frame = fillers.filler_sheet(report).drop(columns=unwanted).dropna(axis="columns", how="all")
    frame = frame if report.raters else frame.drop(columns=["ratings", "gold"], errors="ignore")
    frame = frame.rename(columns={"open": "open (column)"})  # the buttons' column has that name
    columns: dict[str, Any] = {"item": {}, "filler": {}}
    for name, heading in _HEADINGS.items():
        if name in frame:
            digits = None if name == "ratings" else "%.2f"
            columns[name] = st.column_config.NumberColumn(heading, format=digits)
    others = [name for name in (*report.models, *frame.columns) if name in frame]
    columns |= {name: {} for name in others if name not in columns and frame[name].ne("").any()}
    for name, one in report.scores.items():
        if name in columns and one.verdicts is not None:
            columns[name] = st.column_config.NumberColumn(format="%.2f")
    item_ids, open_item = report.compared["item_id"].tolist(), partial(_open_item, report)
    page.table_with_buttons(frame, columns, item_ids, open_item, "compare-fillers")
    st.caption("Each filler’s ratings, and the models’ scores. Click a heading to sort.")


def disagreements(report: Report) -> None:
    sides = [_WITH_MODEL] * bool(report.best) + [_AMONG_PEOPLE] * bool(report.alpha.n)
    key = f"compare-{report.data.study.id}"
    with st.container(horizontal=True, vertical_alignment="bottom"):
        side = st.segmented_control(
            "Between", sides, default=sides[0], required=True, key=f"{key}-between"
        )
        model = choices.model(report) if side == _WITH_MODEL else None
    found = Disagreements(report, model)
    if not found.rows:
        st.caption("There is no large disagreement.")
        return
    meaning = "" if model else " These ratings vary more than random answers would."
    st.caption(f"{counted(len(found.rows), 'disagreement')}, the largest first.{meaning}")
    cases, pages = st.container(gap=None), math.ceil(len(found.rows) / _A_PAGE)
    place = st.pagination(pages, key=f"{key}-page-{model}") if pages > 1 else 1
    rows = found.rows[(place - 1) * _A_PAGE : place * _A_PAGE]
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
                _open_item(report, one.item_id)


def own_words(report: Report) -> None:
    found = {one.item_id: one for one in fillers.typed_words(report)}
    if not found:
        st.caption("Nobody who passes the filters has typed a word.")
        return
    item_id = st.selectbox(
        "Item",
        list(found),
        format_func=lambda at: f"{found[at].item.id}: {shortened(found[at].item.sentence, 80)}",
        key=f"compare-{report.data.study.id}-cloze",
    )
    one = found[item_id]
    st.html(markup.sentence(one.item, BLANK))
    # People's words are there at once, while the model may still have to load.
    table, status = st.empty(), st.container()
    table.html(markup.table(one.table()))
    st.html(markup.note(fillers.CLOZE))
    _word_actions(report, one)
    with status:
        try:
            with st.spinner("Asking the language model"), progress_bar() as progress:
                (one,) = fillers.with_alternatives([one], progress)
        except ModelError as error:
            notice(f"{fillers.NO_ALTERNATIVES} {error}", "warning")
        else:
            table.html(markup.table(one.table()))


def _word_actions(report: Report, one: Cloze) -> None:
    new = [word.text for word in one.words() if not word.is_filler]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        word = st.selectbox("Answer", new, width=220) if new else None
        adding = word is not None and st.button("Make it a filler")
        if st.button("Open item", help="Merge spellings, or correct the item."):
            _open_item(report, one.item_id)
    if adding:
        page.run(
            lambda: items.add_filler(report.data.study, one.item_id, str(word)),
            "Filler added. The item goes back to raters for it.",
        )


def _open_item(report: Report, item_id: int) -> None:
    item_view.open_item(report.data.study, item_id)
