"""Which of a study's ratings to compare, and what to do while there are none."""

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from clozeplaus import site_files
from clozeplaus.report import selection
from clozeplaus.report.figures import Report
from clozeplaus.report.selection import Filters
from clozeplaus.store.records import Study
from clozeplaus.studies import data, manage
from clozeplaus.studies.data import StudyData
from clozeplaus.ui.studies import item_view

# A column with more values, such as a running number, would bury the others in the list.
_MOST_VALUES = 200
_KEPT = "compare-kept-report"


def report(study: Study, controls: DeltaGenerator) -> Report:
    """Draw the filters among the `controls`, and apply them."""
    kept: Report | None = st.session_state.pop(_KEPT, None)
    loaded = kept.data if kept and kept.data.study == study else data.load(study.name)
    with controls:
        filters, z_scores = _options(loaded)
    if kept and kept.data is loaded and (kept.filters, kept.z_scores) == (filters, z_scores):
        return kept
    return Report(loaded, filters, z_scores=z_scores)


def open_item(shown: Report, item_id: int) -> None:
    """Opening the dialog runs the page again. That one run need not compute the report anew."""
    st.session_state[_KEPT] = shown
    item_view.open_item(shown.study, item_id)


def _options(loaded: StudyData) -> tuple[Filters, bool]:
    raters, kinds = selection.raters(loaded), selection.values(loaded.fillers[selection.KIND])
    if not raters:
        return Filters(), False
    # A choice belongs to its study, whose raters and kinds are not another's.
    key = f"compare-{loaded.study.id}"
    with st.popover("Filters", icon=":material/filter_list:"):
        chosen_raters = _several("Raters", raters, key) if raters[1:] else ()
        answers = _by_heading("Raters’ answers", loaded.answers.loc[raters], key)
        chosen_kinds = _several("Kinds", kinds, key) if kinds[1:] else ()
        where = _by_heading("Items’ columns", loaded.columns, key)
        z_scores = st.toggle(
            "Per-rater z-scores",
            key=f"{key}-z",
            help="Standardises each rater’s ratings before averaging, so that strict and lenient "
            "raters weigh alike. Alpha and verdicts keep the ratings as they were given.",
        )
    blind_only = st.toggle(
        "Blind ratings only",
        key=f"{key}-blind",
        help="Leaves out ratings given after their rater had seen the models’ scores for the item.",
    )
    return Filters(chosen_raters, chosen_kinds, blind_only, where, answers), z_scores


def _several(label: str, options: list[str], key: str) -> tuple[str, ...]:
    return tuple(st.multiselect(label, options, placeholder="All", key=f"{key}-{label}", width=420))


def _by_heading(label: str, table: pd.DataFrame, key: str) -> dict[str, tuple[str, ...]]:
    """One list for all columns, since a heading is users' text and a label is read as Markdown."""
    options = {
        f"{heading}: {value}": (str(heading), value)
        for heading, cells in table.items()
        if cells.nunique() <= _MOST_VALUES
        for value in selection.values(cells)
    }
    wanted: dict[str, tuple[str, ...]] = {}
    for option in _several(label, list(options), key) if options else ():
        heading, value = options[option]
        wanted[heading] = (*wanted.get(heading, ()), value)
    return wanted


def model(shown: Report) -> str:
    return _pick(shown, "Model", shown.models)


def grouping(shown: Report) -> str:
    return _pick(shown, "Group by", selection.groupings(shown.data))


def picked(shown: Report) -> tuple[str | None, str | None]:
    """The model and the grouping that were chosen in the tabs, or else the command's defaults."""
    by = st.session_state.get(_pick_key(shown, "Group by"))
    still_there = by if by in selection.groupings(shown.data) else None
    return _picked(shown, "Model", shown.models), selection.grouping(shown.data, still_there)


def _pick(shown: Report, label: str, options: list[str]) -> str:
    """The first option, until another is chosen. The choice outlasts a visit to other tabs."""
    key = _pick_key(shown, label)
    st.session_state[f"{key}-box"] = _picked(shown, label, options)

    def remember() -> None:
        st.session_state[key] = st.session_state[f"{key}-box"]

    return st.selectbox(label, options, key=f"{key}-box", on_change=remember, width=320)


def _picked(shown: Report, label: str, options: list[str]) -> str | None:
    chosen = st.session_state.get(_pick_key(shown, label))
    return chosen if chosen in options else next(iter(options), None)


def _pick_key(shown: Report, label: str) -> str:
    return f"compare-{shown.data.study.id}-{label}"


def ways_to_get_ratings(study: str | None) -> None:
    on_score = study in (None, manage.DEFAULT_STUDY)
    with st.container(horizontal=True):
        if on_score and st.button("Score and rate an example", type="primary"):
            st.switch_page(site_files.page("score"))
        label = "Set up a study" if on_score else "Invite raters or import ratings"
        if st.button(label, type="secondary" if on_score else "primary"):
            linked = {} if on_score else {"study": str(study)}
            st.switch_page(site_files.page("studies"), query_params=linked)
