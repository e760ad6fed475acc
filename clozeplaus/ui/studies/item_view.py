"""One item in a dialog, with its ratings, comments and scores, and what the lead can do to it.

Any lead's page can use it: call `open_item` on a click, and `page.show_dialog` at the page's end.
"""

from collections.abc import Callable
from functools import partial
from html import escape
from typing import Any

import pandas as pd
import streamlit as st

from clozeplaus.errors import InputError
from clozeplaus.names import spelling
from clozeplaus.phrases import counted
from clozeplaus.store import spellings
from clozeplaus.store.item_summaries import ItemDetail
from clozeplaus.store.records import Category, Exclusion, Study
from clozeplaus.studies import items, manage
from clozeplaus.ui.studies import page
from clozeplaus.ui.style import sentence_html

_KEEP, _AGAIN = "Keep its ratings", "Have it rated again"
_CONTEXT = {
    "title": "Title",
    "section": "Section",
    "previous": "Text before",
    "following": "Text after",
}


def open_item(study: Study, item_id: int) -> None:
    page.open_dialog("Item", partial(_draw, study.id, int(item_id)), "medium")


def _draw(study_id: int, item_id: int) -> None:
    study = manage.with_id(study_id)
    found = items.detail(study, item_id)
    _heading(study, found)
    page.plain_table(items.summary(found).rename(columns={"sd": "SD"}))
    words = spellings.counts(study, item_id)
    parts: dict[str, Callable[[Study, ItemDetail], None]] = {
        "Ratings": _ratings,
        "Models": _models,
        "Correct": _correction,
        **({"Adjudicate": _adjudication, "Gold": _gold} if found.stored.filler_ids else {}),
        **({} if words.empty else {"Own words": partial(_own_words_of, words)}),
        "More raters or retire": _use,
        "History": _history,
    }
    for tab, draw in zip(st.tabs(list(parts), key="item-tabs"), parts.values(), strict=True):
        with tab:
            draw(study, found)


def _heading(study: Study, found: ItemDetail) -> None:
    item = found.stored.item
    st.html(
        '<div style="overflow-wrap:anywhere"><div style="opacity:.7;font-size:.875rem">'
        f"{escape(items.facts(study, found.stored))}</div>"
        f'<span style="opacity:.7">{escape(item.previous)}</span> '
        f'<span style="font-size:1.15rem">{sentence_html(item, "______")}</span> '
        f'<span style="opacity:.7">{escape(item.following)}</span></div>'
    )


def _ratings(study: Study, found: ItemDetail) -> None:
    if not found.comments.empty:
        page.plain_table(found.comments[["rater", "filler", "comment", "time"]])
    if found.ratings.empty:
        st.write("Nobody has rated this item yet.")
    else:
        page.plain_table(found.ratings.rename(columns={"reason": "Does not count because"}))
        with st.expander("Leave one rating out, or count it again"):
            _one_rating(study, found)


def _models(study: Study, found: ItemDetail) -> None:
    scores = items.model_scores(found)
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


def _correction(study: Study, found: ItemDetail) -> None:
    stored, item = found.stored, found.stored.item
    key = f"correct-{stored.id}"
    # The edition that the form showed when it was filled in, which may no longer be the item's.
    shown, st.session_state[key] = st.session_state.get(key, stored.edition), stored.edition

    def save() -> str:
        if choice is None:
            raise InputError("Choose whether the item keeps its ratings.")
        lines = [line for line in fillers.splitlines() if line.strip()]
        new = items.reworded(item, lines, **texts)
        keep = choice == _KEEP
        return str(items.correct(study, stored.id, new, keep_ratings=keep, edition=shown))

    with st.form(f"{key}-{stored.edition}", border=False):
        texts = {"sentence": st.text_area("Sentence", item.sentence, height="content")}
        fillers = st.text_area("Fillers, one a line", "\n".join(item.fillers), height="content")
        with st.expander("Title and neighbouring text"):
            for name, label in _CONTEXT.items():
                texts[name] = st.text_area(label, getattr(item, name), height="content")
        choice: str | None = _KEEP
        if not found.ratings.empty:
            captions = [
                "For a typo. A filler that you replace or remove has its ratings set aside.",
                "For a change of meaning. The old ratings stay in the export, marked excluded.",
            ]
            choice = st.radio("The item has ratings", [_KEEP, _AGAIN], None, captions=captions)
        if st.form_submit_button("Save the correction", type="primary"):
            page.run(save)


def _adjudication(study: Study, found: ItemDetail) -> None:
    stored = found.stored
    st.caption("Your decision is exported beside the ratings, which stay as they are.")
    filler = st.selectbox("Filler", stored.item.fillers, key=f"adjudicated-{stored.id}")
    old: dict[Any, Any] = found.fillers.set_index("filler").loc[filler].dropna().to_dict()

    def save() -> None:
        if value is None:
            raise InputError(f"Give a value on the scale {study.scale}.")
        items.adjudicate(study, stored.id, filler, value, note or "")

    with st.form(page.fresh(f"adjudicate-{old['filler_id']}"), border=False):
        value = _value(f"Adjudicated value, {study.scale}", old.get("adjudicated"), filler)
        note = st.text_input("Note", old.get("note", ""), key=page.fresh(f"note-{filler}"))
        with st.container(horizontal=True):
            saved = st.form_submit_button("Record the value", type="primary")
            removed = "adjudicated" in old and st.form_submit_button("Remove it")
        if saved:
            page.run(save, "Value recorded.")
        if removed:
            page.run(lambda: items.adjudicate(study, stored.id, filler, None), "Removed.")


def _one_rating(study: Study, found: ItemDetail) -> None:
    stored = found.stored
    with st.form(page.fresh(f"one-rating-{stored.id}"), border=False):
        left, right = st.columns(2)
        rater = left.selectbox("Its rater", found.ratings["rater"].unique())
        filler = right.selectbox("Its filler", stored.item.fillers)
        categories = list(Category)
        category = left.selectbox(
            "Why it is left out",
            categories,
            categories.index(Category.OTHER),
            help="Reports say this.",
        )
        note = right.text_input("Your own note", help="Only you see it.")
        with st.container(horizontal=True):
            out = st.form_submit_button("Leave it out")
            back = st.form_submit_button("Count it again")
        if out or back:
            why = Exclusion(category, note) if out else None
            page.run(lambda: items.leave_out(study, stored.id, filler, rater, why), "Saved.")


def _gold(study: Study, found: ItemDetail) -> None:
    stored, values = found.stored, {}
    st.caption(
        f"Known mean ratings, on the scale {study.scale}. A file can add them to many items."
    )
    with st.form(page.fresh(f"gold-{stored.id}"), border=False):
        for place, (filler, old) in enumerate(zip(stored.item.fillers, stored.gold, strict=True)):
            with st.container(horizontal=True, vertical_alignment="center"):
                st.text(filler, width=200)
                label = f"Gold score of filler {place + 1}"
                values[filler] = _value(label, old, filler, labelled=False)
        if st.form_submit_button("Save gold scores", type="primary"):
            page.run(lambda: items.set_gold(study, stored.id, values), "Saved.")


def _use(study: Study, found: ItemDetail) -> None:
    stored = found.stored
    if stored.retired:
        st.write("This item is retired: nobody is offered it, and it is in no result.")
        if st.button("Put it back in use"):
            page.run(lambda: items.restore(study, [stored.id]), "The item is back in use.")
        return
    if not stored.is_check:
        st.write(f"It is to have {counted(study.raters_per_item + stored.extra_raters, 'rater')}.")
        with st.container(horizontal=True, vertical_alignment="bottom"):
            more = st.number_input("More raters", 1, items.MAX_MORE_RATERS, 2, width=160)
            asked = st.button("Ask for more raters")
            undone = stored.extra_raters and st.button(f"Back to {study.raters_per_item}")
        if asked or undone:
            change = more if asked else -stored.extra_raters
            page.run(lambda: items.ask_more(study, [stored.id], change), "Saved.")
    st.write("A retired item goes to nobody and leaves the results. Its ratings are kept.")
    if st.button("Retire this item", icon=":material/block:"):
        page.run(lambda: items.retire(study, [stored.id]), "Item retired.")


def _own_words_of(words: pd.DataFrame, study: Study, found: ItemDetail) -> None:
    item_id = found.stored.id
    share = st.column_config.NumberColumn("Cloze probability", format="percent")
    shown = words.drop(columns="item_id").rename(columns=str.capitalize)
    st.dataframe(shown, hide_index=True, column_config={"Share": share})
    with st.container(horizontal=True, vertical_alignment="bottom"):
        word: str = st.selectbox("Word", words["word"], key=page.fresh("word"), width=180)
        others = [one for one in words["word"] if one != word]
        same = st.multiselect("Its other spellings", others, key=page.fresh(f"same-{word}"))
    with st.container(horizontal=True):
        merged = st.button("Merge them", disabled=not same)
        present = word in map(spelling, found.stored.item.fillers)
        added = st.button("Make the word a filler", disabled=present)
        undone = (words["word"] != words["spellings"]).any() and st.button("Undo all merges")
    if merged:
        page.run(lambda: spellings.merge(study, item_id, same, word), "Spellings merged.")
    if added:
        page.run(lambda: items.add_filler(study, item_id, word), "Filler added, to be rated.")
    if undone:
        page.run(lambda: spellings.unmerge(study, item_id), "Merges undone.")


def _value(label: str, old: float | None, filler: str, *, labelled: bool = True) -> float | None:
    return st.number_input(
        label,
        value=old,
        step=0.5,
        format="%g",
        width=220,
        key=page.fresh(f"{label}-{filler}-{old}"),
        label_visibility="visible" if labelled else "collapsed",
    )
