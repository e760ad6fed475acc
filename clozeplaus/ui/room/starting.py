"""Starting a demo: the offers on the Rate page, and the page on which a room's items are picked."""

import json

import streamlit as st

from clozeplaus import site_files
from clozeplaus.datasets.examples import examples
from clozeplaus.errors import InputError
from clozeplaus.items import Item
from clozeplaus.store import items as stored_items
from clozeplaus.store import rooms as stored
from clozeplaus.store.rooms import Room
from clozeplaus.studies import manage, rooms
from clozeplaus.ui import access, style

# In the session: the item that the Score page last showed.
ON_SCORE = "score.item"


def offers() -> None:
    alone, is_lead = rooms.can_play_alone(), access.is_lead()
    columns = st.columns(alone + is_lead, border=True) if alone or is_lead else []
    if alone:
        with columns[0]:
            st.subheader("You against the model", anchor=False)
            st.write("Rate three items, then see how the model scored them. It takes a minute.")
            _link("Start", f"r/{rooms.ALONE}")
    if is_lead:
        with columns[-1]:
            st.subheader("A room against the model", anchor=False)
            st.write("People rate on their phones, and you reveal the scores on a projector.")
            if st.button("Set up a room"):
                st.switch_page(site_files.page("room"))


def set_up_room() -> None:
    st.title("A room against the model")
    for room in stored.presented():
        with st.container(horizontal=True, vertical_alignment="center", border=True):
            st.text(f"“{room.study.name}” is open.", width="stretch")
            _link("Show its screen", _screen(room))
    st.write("Pick a few items. Everybody rates the same ones, and three take about a minute.")
    chosen = _pick_items()
    name = st.text_input("Name of the room’s study", placeholder="Today’s date")
    if not st.button("Open the room", type="primary"):
        return
    access.require_lead()
    try:
        with st.spinner("Opening the room"):
            room = rooms.create(chosen, name)
    except InputError as error:
        style.notice(str(error), "error")
        return
    _link("Show its screen", _screen(room))
    go = f"<script>location.assign({json.dumps(_screen(room))})</script>"
    st.html(go, unsafe_allow_javascript=True)


def _pick_items() -> list[Item]:
    study = st.selectbox(
        "Items from",
        [None, *reversed(manage.list_studies())],
        format_func=lambda one: f"The study “{one.name}”" if one else "The examples",
        placeholder="The examples",
    )
    offered, first = list(examples()), list(rooms.suggested_items())
    if study:
        in_study = stored_items.of_study(study.id)
        offered = [one.item for one in in_study if not one.is_check and not one.retired]
        first = offered[: len(first)]
    scored: Item | None = st.session_state.get(ON_SCORE)
    if scored:
        offered.insert(0, scored)
        if st.query_params.get("from") == "score" and not study:
            first = [scored]

    def label(at: int) -> str:
        # A list tells its options apart by their labels, and a study can hold a sentence twice.
        whose = "on Score" if offered[at] is scored else f"no. {at + (not scored)}"
        return f"{offered[at].filled('___')} ({whose})"

    places = st.multiselect(
        "Items, in the order of the reveal",
        range(len(offered)),
        [at for at, item in enumerate(offered) if any(item is one for one in first)],
        format_func=label,
        max_selections=rooms.MAX_ITEMS,
        select_all=False,
    )
    if scored and 0 in places:
        st.caption("If the room has seen this item’s scores on Score, they will sway its ratings.")
    return [offered[at] for at in places]


def _screen(room: Room) -> str:
    return f"r/{room.code}/screen"


def _link(label: str, address: str) -> None:
    """Streamlit's own link button opens a new tab, and its page link leads only to its pages."""
    st.html(
        f'<a href="{address}" style="display:inline-block;padding:.55rem 1.2rem;color:#fff;'
        f'font-size:.875rem;border-radius:.5rem;background:#0B6E75;text-decoration:none">'
        f"{label}</a>",
        width="content",
    )
