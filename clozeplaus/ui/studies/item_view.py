"""One item in a dialog, with its ratings, comments and scores, and what the lead can do to it.

Any lead's page can use it: call `open_item` on a click, and `dialogs.show` at the page's end.
"""

from collections.abc import Callable
from functools import partial
from html import escape

import streamlit as st

from clozeplaus.store.item_tables import ItemDetail
from clozeplaus.store.records import Study
from clozeplaus.studies import item_views, manage, own_words
from clozeplaus.ui.studies import dialogs, item_forms, tables
from clozeplaus.ui.style import sentence_html


def open_item(study: str, item_id: int) -> None:
    dialogs.open_dialog("Item", partial(_draw, study, int(item_id)), "medium")


def _draw(name: str, item_id: int) -> None:
    study, found = manage.find(name), item_views.detail(name, item_id)
    _heading(study, found)
    tables.plain(item_views.summary(found).rename(columns={"sd": "SD"}))
    words = own_words.counts(name, item_id)
    parts: dict[str, Callable[[Study, ItemDetail], None]] = {
        "Ratings": _ratings,
        "Models": _models,
        "Correct": item_forms.correction,
        "Adjudicate": item_forms.adjudication,
        "Gold": item_forms.gold,
        **({} if words.empty else {"Own words": partial(item_forms.own_words_of, words)}),
        "More raters or retire": item_forms.use,
        "History": _history,
    }
    for tab, draw in zip(st.tabs(list(parts), key="item-tabs"), parts.values(), strict=True):
        with tab:
            draw(study, found)


def _heading(study: Study, found: ItemDetail) -> None:
    item = found.stored.item
    st.html(
        '<div style="overflow-wrap:anywhere"><div style="opacity:.7;font-size:.875rem">'
        f"{escape(item_views.facts(study.name, found.stored))}</div>"
        f'<span style="opacity:.7">{escape(item.previous)}</span> '
        f'<span style="font-size:1.15rem">{sentence_html(item, "______")}</span> '
        f'<span style="opacity:.7">{escape(item.following)}</span></div>'
    )


def _ratings(study: Study, found: ItemDetail) -> None:
    if not found.comments.empty:
        tables.plain(found.comments[["rater", "filler", "comment", "time"]])
    if found.ratings.empty:
        st.write("Nobody has rated this item yet.")
    else:
        tables.plain(found.ratings.rename(columns={"reason": "Does not count because"}))
        with st.expander("Leave one rating out, or count it again"):
            item_forms.one_rating(study, found)


def _models(study: Study, found: ItemDetail) -> None:
    scores = item_views.model_scores(found)
    if scores.empty:
        st.write("No model has scored this wording.")
        return
    two_decimals = dict.fromkeys(scores.columns, st.column_config.NumberColumn(format="%.2f"))
    st.dataframe(scores.rename_axis("Filler"), column_config=two_decimals, placeholder="–")
    st.caption("Scores from 1 to 5. For a model without them, its own raw value.")


def _history(study: Study, found: ItemDetail) -> None:
    if found.history.empty:
        st.write("This item is as it was added.")
    for row in found.history.to_dict("records"):
        st.text(f"{row['time']:%Y-%m-%d %H:%M} UTC, {row['action']}\n{row['detail']}".strip())
