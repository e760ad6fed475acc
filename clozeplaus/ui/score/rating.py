"""Rating the fillers on the Score page, and passing the item on to a study."""

import hashlib

import streamlit as st

from clozeplaus import site_files
from clozeplaus.errors import ClozeplausError, InputError
from clozeplaus.items import Item
from clozeplaus.results import Result
from clozeplaus.studies import manage, ratings
from clozeplaus.ui import access, style


def note_seen(item: Item) -> None:
    """Once a rater has given a name, each item that they see scored is no longer blind to them."""
    rater = st.session_state.get("score.known_rater")
    if rater and st.session_state.get("score.noted") != (item, rater):
        ratings.note_seen(item, rater)
        st.session_state["score.noted"] = (item, rater)


def draw(item: Item, result: Result) -> None:
    st.subheader("What do you say?")
    # Keyed by the text, so that no choice carries over to another item.
    digest = hashlib.sha256(repr((item.title, item.sentence)).encode()).hexdigest()[:12]
    st.session_state.setdefault("score.rater", st.session_state.get("score.known_rater", ""))
    with st.form("score.ratings"):
        st.caption("Does the filler make sense here? 1 is very implausible, 5 very plausible.")
        chosen = {}
        for number, filler in enumerate(item.fillers, 1):
            text, scale = st.columns([5, 4], vertical_alignment="center")
            text.html(style.sentence_html(item, filler))
            chosen[filler] = scale.segmented_control(
                f"Rating of filler {number}",
                list(style.SCALE),
                key=f"score.rating.{digest}.{filler.encode().hex()}",
                label_visibility="collapsed",
                width="stretch",
            )
        name, save = st.columns([5, 4], vertical_alignment="bottom")
        rater = name.text_input("Your name", key="score.rater")
        if save.form_submit_button("Save ratings", width="stretch"):
            _save(item, result, rater, {text: one for text, one in chosen.items() if one})


def _save(item: Item, result: Result, rater: str, given: dict[str, int]) -> None:
    access.require_lead()
    try:
        if not given:
            raise InputError("Nothing is rated yet. Choose 1 to 5 for at least one filler.")
        ratings.save_seen_ratings(item, result, rater, given)
    except ClozeplausError as error:
        style.notice(str(error), "error")
        return
    st.session_state["score.known_rater"] = rater
    count = f"{len(given)} rating{'' if len(given) == 1 else 's'}"
    style.notice(
        f"Saved {count} by {rater.strip()}, marked as given with the scores in view.", "success"
    )
    st.page_link(
        site_files.page("compare"),
        query_params={"study": manage.DEFAULT_STUDY},
        label="Compare with the models",
        icon=":material/arrow_forward:",
    )


def add_to_study(item: Item) -> None:
    with st.expander("Add this item to a study"):
        names = [study.name for study in manage.list_studies()]
        if not names:
            st.caption("There is no study yet. Create one on the Studies page.")
            return
        study = st.selectbox("Study", names)
        if st.button("Add to the study"):
            access.require_lead()
            manage.add_items(study, [item])
            style.notice(f"The item is in “{study}”.", "success")
