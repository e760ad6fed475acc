"""The Items tab: every filler in a table that opens its item, and adding items."""

from functools import partial

import streamlit as st
from streamlit import column_config as column

from clozeplaus.store.item_tables import Selection
from clozeplaus.store.records import Study
from clozeplaus.studies import editing, item_views
from clozeplaus.studies.standing import counted
from clozeplaus.ui.studies import actions, adding, dialogs, item_view, live, tables

SHOWN_AT_MOST = 5_000
_SELECTIONS = {
    Selection.ALL: "All fillers",
    Selection.DISPUTED: "Disputed",
    Selection.INCOMPLETE: "Lacking ratings",
    Selection.COMMENTED: "With comments",
    Selection.ADJUDICATED: "Adjudicated",
    Selection.RETIRED: "Retired",
    Selection.CHECKS: "Check items",
}
_ALWAYS = {
    "item": column.TextColumn("Id"),
    "sentence": column.TextColumn("Sentence", width="large"),
    "filler": column.TextColumn("Filler", width=170),
    "ratings": column.NumberColumn("Ratings", help="Those that count in the results."),
    "wanted": column.NumberColumn("Wanted"),
    "mean": column.NumberColumn("Mean", format="%.2f"),
    "sd": column.NumberColumn("SD", format="%.2f"),
}
_IF_ANY = {
    "gold": column.NumberColumn("Gold", format="%.2f"),
    "adjudicated": column.NumberColumn("Adjudicated"),
    "state": column.TextColumn("Note"),
}


def show(study: Study) -> None:
    if not editing.has_items(study.name):
        adding.show(study)
        return
    with st.expander("Add items", icon=":material/add:", key=actions.fresh("adding")):
        adding.show(study)
    _fillers(study)


@live.part
def _fillers(study: Study) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        search = st.text_input(
            "Search", placeholder="Words, or an id", icon=":material/search:", width=320
        )
        selection = st.selectbox(
            "Show", list(_SELECTIONS), format_func=_SELECTIONS.__getitem__, width=190
        )
        if st.button(
            "More raters on disputed items…", type="tertiary", icon=":material/group_add:"
        ):
            dialogs.open_dialog("More raters on disputed items", partial(_ask_more, study.name))
    table = live.recent(item_views.fillers, study.name, selection, search, SHOWN_AT_MOST + 1)
    if table.empty:
        st.write("No filler fits this search." if search.strip() else "There are none.")
        return
    shown = table.head(SHOWN_AT_MOST)
    used = {name: one for name, one in _IF_ANY.items() if shown[name].notna().any()}
    open_one = partial(item_view.open_item, study.name)
    tables.with_open_buttons(shown, _ALWAYS | used, shown["item_id"].tolist(), open_one, "fillers")
    with st.container(horizontal=True, vertical_alignment="center"):
        if len(table) > SHOWN_AT_MOST:
            st.caption(f"The first {SHOWN_AT_MOST:,} fillers. Search to reach the others.")
        else:
            items = counted(shown["item_id"].nunique(), "item")
            st.caption(f"{counted(len(shown), 'filler')} of {items}. Click a heading to sort.")
        every = partial(item_views.fillers, study.name, selection, search)
        tables.download("Download this table", lambda: item_views.for_file(every()), "fillers.csv")
        if study.own_word:
            words = partial(item_views.words, study.name)
            tables.download("Download cloze probabilities", words, "words.csv")
    _open_single(study, shown["item_id"].unique().tolist())


def _open_single(study: Study, item_ids: list[int]) -> None:
    """The table's own buttons are drawn on a canvas, which a screen reader cannot press."""
    if len(item_ids) == 1 and st.button("Open this item"):
        item_view.open_item(study.name, item_ids[0])


def _ask_more(study: str) -> None:
    def ask() -> str:
        changed = editing.ask_more(study, disputed, more)
        dialogs.close()
        return f"{counted(more, 'more rater')} asked for on {counted(changed, 'item')}."

    disputed = live.recent(editing.disputed, study)
    st.write(
        f"Disputed now: {counted(len(disputed), 'item')}. An item is disputed if the ratings of "
        "one of its fillers lie more than half the scale apart, and you have not adjudicated it."
    )
    more = st.number_input("More raters for each", 1, editing.MAX_MORE_RATERS, 2)
    if st.button("Ask for them", type="primary", disabled=not disputed):
        actions.run(ask)
