"""Getting a study's tables, or the whole study, as a file."""

from functools import partial

import streamlit as st

from clozeplaus.errors import ClozeplausError
from clozeplaus.files import writing_whole
from clozeplaus.store.records import Study
from clozeplaus.studies import exports, manage
from clozeplaus.studies.exports import Rows
from clozeplaus.ui import access
from clozeplaus.ui.downloads import LargeFile
from clozeplaus.ui.studies import links, live
from clozeplaus.ui.style import notice
from clozeplaus.ui.waiting import progress_bar

# With more ratings than this, a file is written to disk first, with a progress bar.
AT_ONCE_UP_TO = 20_000
_PREPARED = "prepared-export"
_ICON = ":material/download:"
_ROWS = {
    Rows.RATINGS: (
        "Ratings",
        "A row for each rating: its time, whether it counts, its item, the models’ scores and the "
        "rater’s answers. CLAIRE’s layout has each filler’s mean rating instead.",
    ),
    Rows.RATERS: ("Raters", "A row for each rater: consent with its wording, answers and ids."),
    Rows.WORDS: ("Own words", "A row for each word that a rater typed, and what it counts as."),
}


def show(study: Study) -> None:
    is_large = live.recent(exports.count_ratings, study) > AT_ONCE_UP_TO
    st.markdown("#### Export")
    with st.container(horizontal=True, vertical_alignment="center"):
        rows = st.segmented_control(
            "Table",
            [one for one in Rows if one is not Rows.WORDS or study.own_word],
            default=Rows.RATINGS,
            required=True,
            format_func=lambda one: _ROWS[one][0],
            label_visibility="collapsed",
        )
        pseudonyms = st.checkbox(
            "With pseudonyms",
            help="Numbers in place of names, and no Prolific ids. What raters typed stays as it "
            "is. The table of raters, without this option, has the key.",
        )
    st.write(_ROWS[rows][1])
    formats = dict(exports.TABLE_FORMATS)
    if rows is Rows.RATINGS and live.recent(manage.completion, study.name).ratings:
        formats[exports.CLAIRE_SUFFIX] = "CLAIRE’s three files"
    _buttons(study, formats, rows, pseudonyms, is_large and rows is not Rows.RATERS)
    st.write(
        "To move, copy or keep the study, take it whole: its settings, items, raters, ratings and "
        "history. **New study** restores such a file. It holds the raters’ names, but no links."
    )
    _buttons(study, {exports.ARCHIVE_SUFFIX: "The whole study"}, Rows.RATINGS, False, is_large)


def _buttons(
    study: Study, formats: dict[str, str], rows: Rows, pseudonyms: bool, is_large: bool
) -> None:
    stem = "".join(char if char.isalnum() else "-" for char in study.name)
    stem += "" if rows is Rows.RATINGS else f"-{rows}"
    wanted = None
    with st.container(horizontal=True):
        for suffix, label in formats.items():
            if not is_large:
                make = partial(exports.export, study.name, suffix, rows, pseudonyms=pseudonyms)
                st.download_button(label, make, stem + suffix, icon=_ICON, on_click="ignore")
            elif st.button(label, icon=_ICON):
                wanted = suffix
    with st.container():
        if wanted:
            _prepare(study, LargeFile(stem + wanted), wanted, rows, pseudonyms)
        choice, suffix, file = st.session_state.get(_PREPARED, (None, "", None))
        if choice == (study.id, rows, pseudonyms) and suffix in formats:
            size = f"{file.path.stat().st_size / 1e6:,.1f} MB"
            address = f"{links.address().rstrip('/')}/{file.route}"
            st.link_button(f"Save the {suffix} file ({size})", address, type="primary", icon=_ICON)
            st.caption(f"It holds the study as it was at {file.made_at:%H:%M} UTC.")


def _prepare(study: Study, file: LargeFile, suffix: str, rows: Rows, pseudonyms: bool) -> None:
    access.require_lead()
    st.session_state.pop(_PREPARED, None)
    try:
        with progress_bar() as progress, writing_whole(file.path) as out:
            exports.write(study.name, out, suffix, rows, pseudonyms=pseudonyms, progress=progress)
    except ClozeplausError as error:
        notice(str(error), "error")
    else:
        st.session_state[_PREPARED] = (study.id, rows, pseudonyms), suffix, file
