"""Choosing or creating a study, and where it stands."""

import streamlit as st

from clozeplaus.store.keys import name_key
from clozeplaus.studies import design, manage, quality
from clozeplaus.studies.data import StudyData
from clozeplaus.ui.studies import actions


def choose() -> str | None:
    """The study in the address, or else the newest."""
    names = [study.name for study in reversed(manage.list_studies())]
    if not names:
        st.write(
            "A study is a set of items that people rate with no score in sight, so that you can "
            "tell which model agrees with them. Name your first one."
        )
        _creation_form()
        return None
    by_key = {name_key(name): name for name in names}
    # After a change the address is read again, since creating a study points it at the new one.
    if (
        st.session_state.get("study") not in names
        or actions.fresh("chosen") not in st.session_state
    ):
        st.session_state["study"] = by_key.get(name_key(st.query_params.get("study", "")), names[0])
        st.session_state[actions.fresh("chosen")] = True
    with st.container(horizontal=True, vertical_alignment="bottom"):
        chosen = st.selectbox("Study", names, key="study", width=360)
        if st.button("New study", icon=":material/add:"):
            st.dialog("New study")(_creation_form)()
    st.query_params["study"] = chosen
    return chosen


def _creation_form() -> None:
    def create() -> None:
        st.query_params["study"] = manage.create(name, raters_per_item=wanted).name

    with st.form(actions.fresh("create"), border=False, width=420):
        name = st.text_input("Name of the study")
        wanted = st.number_input(
            "Raters for each item", 1, design.MAX_NUMBER, design.DEFAULT_RULES.raters_per_item
        )
        if st.form_submit_button("Create study", type="primary"):
            actions.run(create, "Study created.")


def show_standing(study: StudyData) -> None:
    far, wanted = quality.completion(study), study.study.raters_per_item
    if not far.items:
        st.subheader("This study has no items yet. Add some below.", anchor=False)
        return
    items, raters = _counted(far.items, "item"), _counted(wanted, "rater")
    if not far.ratings:
        step = "Invite raters" if study.raters.empty else "Send your raters their links"
        headline = f"{items} and no ratings yet. {step} under Links."
    elif far.complete == far.items:
        headline = f"Complete: every item has its {raters}."
    else:
        done = f"{100 * far.filled // far.places}% of the rating is done"
        headline = f"{done}. Complete with {raters}: {far.complete:,} of {items}."
    st.subheader(headline, anchor=False)
    if far.ratings:
        so_far = f"{_counted(far.ratings, 'rating')} from {_counted(far.raters, 'rater')}"
        st.progress(far.filled / far.places, so_far)


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
