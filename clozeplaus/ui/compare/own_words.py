"""People's cloze probabilities beside the language model's alternatives, item by item."""

import streamlit as st

from clozeplaus.errors import ModelError
from clozeplaus.items import BLANK
from clozeplaus.report import cloze, markup, tables, wording
from clozeplaus.report.figures import Report
from clozeplaus.report.phrases import shortened
from clozeplaus.studies import editing
from clozeplaus.ui.compare import choices
from clozeplaus.ui.studies import actions
from clozeplaus.ui.style import notice
from clozeplaus.ui.waiting import progress_bar


def show(report: Report) -> None:
    found = {one.item_id: one for one in cloze.of_report(report)}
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
    table.html(markup.table(tables.words(one)))
    st.html(markup.note(wording.CLOZE))
    _actions(report, one)
    with status:
        try:
            with st.spinner("Asking the language model"), progress_bar() as progress:
                (one,) = cloze.with_alternatives([one], progress)
        except ModelError as error:
            notice(f"{cloze.NO_ALTERNATIVES} {error}", "warning")
        else:
            table.html(markup.table(tables.words(one)))


def _actions(report: Report, one: cloze.Cloze) -> None:
    new = [word.text for word in one.words() if not word.is_filler]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        word = st.selectbox("Answer", new, width=220) if new else None
        adding = word is not None and st.button("Make it a filler")
        if st.button("Open item", help="Merge spellings, or correct the item."):
            choices.open_item(report, one.item_id)
    if adding:
        actions.run(
            lambda: editing.add_filler(report.study, one.item_id, str(word)),
            "Filler added. The item goes back to raters for it.",
        )
