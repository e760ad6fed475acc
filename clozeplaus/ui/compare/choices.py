"""Which study and which of its ratings to compare, and what to do while there are none."""

import streamlit as st

from clozeplaus import site_files
from clozeplaus.report import figures
from clozeplaus.report.figures import Filters
from clozeplaus.store.keys import name_key
from clozeplaus.studies import manage
from clozeplaus.studies.data import StudyData


def filters(data: StudyData) -> Filters:
    raters, kinds = figures.raters(data), figures.kinds(data)
    # A choice belongs to its study, whose raters and kinds are not another's.
    key = f"compare-{data.study.id}"
    offered = {
        label: names for label, names in {"Raters": raters, "Kinds": kinds}.items() if names[1:]
    }
    chosen: dict[str, list[str]] = {}
    if offered:
        with st.popover(" and ".join(offered).capitalize(), icon=":material/filter_list:"):
            for label, names in offered.items():
                chosen[label] = st.multiselect(
                    label, names, placeholder="All", key=f"{key}-{label}", width=420
                )
    blind_only = bool(raters) and st.toggle(
        "Blind ratings only",
        key=f"{key}-blind",
        help="Leaves out ratings given after their rater had seen the models’ scores for the item.",
    )
    return Filters(tuple(chosen.get("Raters", ())), tuple(chosen.get("Kinds", ())), blind_only)


def study() -> str | None:
    """The study that the address names, at first; None if there is none at all."""
    names = [one.name for one in manage.list_studies()]
    if not names:
        return None
    if st.session_state.get("compare-study") not in names:
        linked = name_key(st.query_params.get("study", ""))
        st.session_state["compare-study"] = {name_key(one): one for one in names}.get(
            linked, names[-1]
        )
    name: str = st.selectbox("Study", names, key="compare-study", width=220)
    st.query_params["study"] = name
    return name


def ways_to_get_ratings(study: str | None) -> None:
    on_score = study in (None, manage.DEFAULT_STUDY)
    with st.container(horizontal=True):
        if on_score and st.button("Score and rate an example", type="primary"):
            st.switch_page(site_files.page("score"))
        label = "Set up a study" if on_score else "Invite raters or import ratings"
        if st.button(label, type="secondary" if on_score else "primary"):
            linked = {} if on_score else {"study": str(study)}
            st.switch_page(site_files.page("studies"), query_params=linked)
