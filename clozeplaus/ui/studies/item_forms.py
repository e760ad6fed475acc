"""The forms of an item's dialog."""

from typing import Any

import pandas as pd
import streamlit as st

from clozeplaus.errors import InputError
from clozeplaus.store.item_tables import ItemDetail
from clozeplaus.store.records import Study
from clozeplaus.studies import editing, own_words
from clozeplaus.studies.standing import counted
from clozeplaus.ui.studies import actions

_KEEP, _AGAIN = "Keep its ratings", "Have it rated again"
_CONTEXT = {
    "title": "Title",
    "section": "Section",
    "previous": "Text before",
    "following": "Text after",
}


def correction(study: Study, found: ItemDetail) -> None:
    stored, item = found.stored, found.stored.item
    key = f"correct-{stored.id}"
    # The edition that the form showed when it was filled in, which may no longer be the item's.
    shown, st.session_state[key] = st.session_state.get(key, stored.edition), stored.edition

    def save() -> str:
        lines = [line for line in fillers.splitlines() if line.strip()]
        new = editing.reworded(item, lines, **texts)
        keep = choice == _KEEP
        return str(editing.correct(study.name, stored.id, new, keep_ratings=keep, edition=shown))

    with st.form(f"{key}-{stored.edition}", border=False):
        texts = {"sentence": st.text_area("Sentence", item.sentence, height="content")}
        fillers = st.text_area("Fillers, one a line", "\n".join(item.fillers), height="content")
        with st.expander("Title and neighbouring text"):
            for name, label in _CONTEXT.items():
                texts[name] = st.text_area(label, getattr(item, name), height="content")
        choice = _KEEP
        if not found.ratings.empty:
            captions = [
                "For a typo. A respelled filler keeps its ratings if it stays on its line.",
                "For a change of meaning. The old ratings stay in the export, marked excluded.",
            ]
            choice = st.radio("The item has ratings", [_KEEP, _AGAIN], captions=captions)
        if st.form_submit_button("Save the correction", type="primary"):
            actions.run(save)


def adjudication(study: Study, found: ItemDetail) -> None:
    stored = found.stored
    st.caption("Your decision is exported beside the ratings, which stay as they are.")
    filler = st.selectbox("Filler", stored.item.fillers, key=f"adjudicated-{stored.id}")
    old: dict[Any, Any] = found.fillers.set_index("filler").loc[filler].dropna().to_dict()

    def save() -> None:
        if value is None:
            raise InputError(f"Give a value on the scale {study.scale}.")
        editing.adjudicate(study.name, stored.id, filler, value, note or "")

    with st.form(actions.fresh(f"adjudicate-{old['filler_id']}"), border=False):
        value = _value(f"Adjudicated value, {study.scale}", old.get("adjudicated"), filler)
        note = st.text_input("Note", old.get("note", ""), key=actions.fresh(f"note-{filler}"))
        with st.container(horizontal=True):
            saved = st.form_submit_button("Record the value", type="primary")
            removed = "adjudicated" in old and st.form_submit_button("Remove it")
        if saved:
            actions.run(save, "Value recorded.")
        if removed:
            actions.run(lambda: editing.adjudicate(study.name, stored.id, filler, None), "Removed.")


def one_rating(study: Study, found: ItemDetail) -> None:
    stored = found.stored
    with st.form(actions.fresh(f"one-rating-{stored.id}"), border=False):
        left, right = st.columns(2)
        rater = left.selectbox("Its rater", found.ratings["rater"].unique())
        filler = right.selectbox("Its filler", stored.item.fillers)
        reason = st.text_input("Why it is left out")
        with st.container(horizontal=True):
            out = st.form_submit_button("Leave it out")
            back = st.form_submit_button("Count it again")
        if out or back:
            why = reason if out else None
            actions.run(
                lambda: editing.leave_out(study.name, stored.id, filler, rater, why), "Saved."
            )


def gold(study: Study, found: ItemDetail) -> None:
    stored, values = found.stored, {}
    st.caption(
        f"Known mean ratings, on the scale {study.scale}. A file can add them to many items."
    )
    with st.form(actions.fresh(f"gold-{stored.id}"), border=False):
        for place, (filler, old) in enumerate(zip(stored.item.fillers, stored.gold, strict=True)):
            with st.container(horizontal=True, vertical_alignment="center"):
                st.text(filler, width=200)
                label = f"Gold score of filler {place + 1}"
                values[filler] = _value(label, old, filler, labelled=False)
        if st.form_submit_button("Save gold scores", type="primary"):
            actions.run(lambda: editing.set_gold(study.name, stored.id, values), "Saved.")


def use(study: Study, found: ItemDetail) -> None:
    stored, name = found.stored, study.name
    if stored.retired:
        st.write("This item is retired: nobody is offered it, and it is in no result.")
        if st.button("Put it back in use"):
            actions.run(lambda: editing.restore(name, [stored.id]), "The item is back in use.")
        return
    if not stored.is_check:
        st.write(f"It is to have {counted(study.raters_per_item + stored.extra_raters, 'rater')}.")
        with st.container(horizontal=True, vertical_alignment="bottom"):
            more = st.number_input("More raters", 1, editing.MAX_MORE_RATERS, 2, width=160)
            asked = st.button("Ask for more raters")
            undone = stored.extra_raters and st.button(f"Back to {study.raters_per_item}")
        if asked or undone:
            change = more if asked else -stored.extra_raters
            actions.run(lambda: editing.ask_more(name, [stored.id], change), "Saved.")
    st.write("A retired item goes to nobody and leaves the results. Its ratings are kept.")
    if st.button("Retire this item", icon=":material/block:"):
        actions.run(lambda: editing.retire(name, [stored.id]), "Item retired.")


def own_words_of(words: pd.DataFrame, study: Study, found: ItemDetail) -> None:
    name, item_id = study.name, found.stored.id
    share = st.column_config.NumberColumn("Cloze probability", format="percent")
    shown = words.drop(columns="item_id").rename(columns=str.capitalize)
    st.dataframe(shown, hide_index=True, column_config={"Share": share})
    with st.container(horizontal=True, vertical_alignment="bottom"):
        word: str = st.selectbox("Word", words["word"], key=actions.fresh("word"), width=180)
        others = [one for one in words["word"] if one != word]
        same = st.multiselect("Its other spellings", others, key=actions.fresh(f"same-{word}"))
    with st.container(horizontal=True):
        merged = st.button("Merge them", disabled=not same)
        present = word in map(own_words.spelling, found.stored.item.fillers)
        added = st.button("Make the word a filler", disabled=present)
        undone = (words["word"] != words["spellings"]).any() and st.button("Undo all merges")
    if merged:
        actions.run(lambda: own_words.merge(name, item_id, same, word), "Spellings merged.")
    if added:
        actions.run(lambda: editing.add_filler(name, item_id, word), "Filler added, to be rated.")
    if undone:
        actions.run(lambda: own_words.unmerge(name, item_id), "Merges undone.")


def _value(label: str, old: float | None, filler: str, *, labelled: bool = True) -> float | None:
    return st.number_input(
        label,
        value=old,
        step=0.5,
        format="%g",
        width=220,
        key=actions.fresh(f"{label}-{filler}-{old}"),
        label_visibility="visible" if labelled else "collapsed",
    )
