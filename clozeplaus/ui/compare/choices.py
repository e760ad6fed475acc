"""What Compare shows: the report under the reader's choices, which follows the study."""

import time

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
from clozeplaus.ui.studies import page

# A column with more values, such as a running number, would bury the others in the list.
_MOST_VALUES = 200
_KEPT, _JUST_DRAWN, _DRAWN_AT = "compare-report", "compare-just-drawn", "compare-drawn-at"
# A large study's page is drawn again more seldom, which leaves the processor to its raters.
_SECONDS_A_RATING = 0.001


def report(study: Study, controls: DeltaGenerator) -> Report:
    """Draw the filters among the `controls`, and apply them. An unchanged report is reused."""
    kept: Report | None = st.session_state.get(_KEPT)
    loaded = page.recent(data.load, study)
    with controls:
        filters, z_scores = _options(loaded)
    if not (kept and (kept.filters, kept.z_scores) == (filters, z_scores) and _same(kept, loaded)):
        kept = st.session_state[_KEPT] = Report(loaded, filters, z_scores=z_scores)
    st.session_state[_JUST_DRAWN], st.session_state[_DRAWN_AT] = True, time.monotonic()
    return kept


@page.live
def follow(study: Study) -> None:
    """Run the page again once the study has changed. Call it after `report`."""
    kept: Report = st.session_state[_KEPT]
    waited = time.monotonic() - st.session_state[_DRAWN_AT]
    if st.session_state.pop(_JUST_DRAWN, False) or waited < _SECONDS_A_RATING * len(kept.ratings):
        return
    if not _same(kept, page.recent(data.load, study)):
        st.rerun()


def _same(shown: Report, loaded: StudyData) -> bool:
    return all(
        old.equals(new) if isinstance(old, pd.DataFrame) else old == new
        for old, new in zip(vars(shown.data).values(), vars(loaded).values(), strict=True)
    )


def hidden(shown: Report, controls: DeltaGenerator) -> list[str]:
    """Draw the switch for the baselines among the `controls`. Returns the models to leave out."""
    if not shown.baselines or not shown.models:
        return []
    help = "The paper’s systems. They count in Holm’s correction and are in the files either way."
    return (
        [] if controls.toggle("Baselines", key="compare-baselines", help=help) else shown.baselines
    )


def _options(loaded: StudyData) -> tuple[Filters, bool]:
    raters, kinds = selection.raters(loaded), selection.values(loaded.fillers[selection.KIND])
    if not raters and not selection.groupings(loaded):
        return Filters(), False
    # A choice belongs to its study, whose raters and kinds are not another's.
    key = f"compare-{loaded.study.id}"
    with st.popover("Filters", icon=":material/filter_list:"):
        chosen_raters = _several("Raters", raters, key) if raters[1:] else ()
        answers = _by_heading("Raters’ answers", loaded.answers.loc[raters], key)
        chosen_kinds = _several("Kinds", kinds, key) if kinds[1:] else ()
        where = _by_heading("Items’ columns", loaded.columns, key)
        z_scores = bool(raters) and st.toggle(
            "Per-rater z-scores",
            key=f"{key}-z",
            help="Standardises each rater’s ratings before averaging, so that strict and lenient "
            "raters weigh alike. Alpha and verdicts keep the ratings as they were given.",
        )
    blind_only = bool(raters) and st.toggle(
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
    return shown.best and _picked(shown, "Model", shown.models), selection.grouping(
        shown.data, still_there
    )


def _pick(shown: Report, label: str, options: list[str]) -> str:
    """The first option, until another is chosen. The choice outlasts other tabs and new ratings."""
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
        if on_score and st.button(
            "Score and rate an item", type="primary" if study else "secondary"
        ):
            st.switch_page(site_files.page("score"))
        label = "Set up a study" if on_score else "Invite raters or import ratings"
        if st.button(label, type="secondary" if on_score else "primary"):
            linked = {} if on_score else {"study": str(study)}
            st.switch_page(site_files.page("studies"), query_params=linked)
