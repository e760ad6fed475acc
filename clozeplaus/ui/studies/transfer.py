"""The tab for getting ratings out and in, and the form that restores a whole study."""

from dataclasses import astuple
from functools import partial

import pandas as pd
import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from clozeplaus.errors import ClozeplausError
from clozeplaus.files import writing_whole
from clozeplaus.formats.options import ReadOptions
from clozeplaus.formats.tables import SUFFIXES
from clozeplaus.store.records import Study
from clozeplaus.studies import manage
from clozeplaus.studies.transfer import archives, exports, ratings
from clozeplaus.studies.transfer.exports import Rows
from clozeplaus.ui import access, file_reading
from clozeplaus.ui.downloads import LargeFile
from clozeplaus.ui.studies import page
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
_REPLACEMENTS_SHOWN = 1_000


def show(study: Study) -> None:
    _export(study)
    st.markdown("#### Import ratings")
    upload = st.file_uploader(
        "An export, a table with `rater`, `item`, `filler` and `rating`, or a survey’s results "
        "with a row for each rater",
        type=list(SUFFIXES),
        key=page.fresh(f"ratings-file-{study.id}"),
    )
    if upload:
        _preview(study, upload)


def restore_form() -> None:
    upload = st.file_uploader(
        "A file from **Export and import › The whole study**",
        type=[exports.ARCHIVE_SUFFIX],
        key=page.fresh("archive"),
    )
    found = upload and file_reading.attempt(lambda: _archived(upload.file_id, upload))
    if not (upload and found):
        return

    def restore() -> str:
        with progress_bar() as progress:
            done = archives.restore(name, upload.getvalue(), upload.name, progress=progress)
        page.remember_study(name)
        page.close_dialog()
        return f"Study restored. {done}"

    st.text("\n".join([str(found), *found.notes]))
    name = st.text_input("Name of the restored study", found.archived_as)
    if st.button("Restore study", type="primary"):
        page.run(restore)


def _export(study: Study) -> None:
    is_large = page.recent(exports.count_ratings, study) > AT_ONCE_UP_TO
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
            help="Numbers in place of names, no Prolific ids, and none of your notes. What raters "
            "typed stays as it is. The table of raters, without this option, has the key.",
        )
    st.write(_ROWS[rows][1])
    formats = dict(exports.TABLE_FORMATS)
    if rows is Rows.RATINGS and page.recent(manage.completion, study).ratings:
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
    stem += "-simulated" if study.simulated else ""
    stem += "" if rows is Rows.RATINGS else f"-{rows}"
    wanted = None
    with st.container(horizontal=True):
        for suffix, label in formats.items():
            if not is_large:
                make = partial(exports.export, study, suffix, rows, pseudonyms=pseudonyms)
                st.download_button(label, make, stem + suffix, icon=_ICON, on_click="ignore")
            elif st.button(label, icon=_ICON):
                wanted = suffix
    with st.container():
        if wanted:
            _prepare(study, LargeFile(stem + wanted), wanted, rows, pseudonyms)
        choice, suffix, file = st.session_state.get(_PREPARED, (None, "", None))
        if choice == (study.id, rows, pseudonyms) and suffix in formats and file.path.exists():
            size = f"{file.path.stat().st_size / 1e6:,.1f} MB"
            address = f"{page.address().rstrip('/')}/{file.route}"
            st.link_button(f"Save the {suffix} file ({size})", address, type="primary", icon=_ICON)
            st.caption(f"It holds the study as it was at {file.made_at:%H:%M} UTC.")


def _prepare(study: Study, file: LargeFile, suffix: str, rows: Rows, pseudonyms: bool) -> None:
    access.require_lead()
    st.session_state.pop(_PREPARED, None)
    try:
        with progress_bar() as progress, writing_whole(file.path, private=True) as out:
            exports.write(study, out, suffix, rows, pseudonyms=pseudonyms, progress=progress)
    except ClozeplausError as error:
        notice(str(error), "error")
    else:
        st.session_state[_PREPARED] = (study.id, rows, pseudonyms), suffix, file


def _preview(study: Study, upload: UploadedFile) -> None:
    read = partial(_dry_run, study, page.fresh(upload.file_id), upload)
    report, options = file_reading.read_ratings(upload, read, lambda: ratings.filler_roles(study))
    if not report:
        return
    file_reading.show_notes(report.notes)
    if report.replaced:
        table = pd.DataFrame(
            map(astuple, report.replaced[:_REPLACEMENTS_SHOWN]),
            columns=["Rater", "Item", "Filler", "Stored rating", "Replaced by"],
        )
        st.dataframe(table, hide_index=True, height=min(38 + 35 * len(table), 250))
    st.text(f"What this will do: {report}")
    blind = st.checkbox("These raters had not seen the models’ scores", value=True)
    if st.button("Import ratings", type="primary"):
        page.run(lambda: ratings.add(study, upload.getvalue(), upload.name, options, blind=blind))


@st.cache_resource(max_entries=4, ttl=30, show_spinner="Reading the file…")
def _dry_run(study: Study, key: str, _upload: UploadedFile, options: ReadOptions) -> ratings.Report:
    return ratings.add(study, _upload.getvalue(), _upload.name, options, dry_run=True)


@st.cache_resource(max_entries=2, ttl=600, show_spinner="Reading the file…")
def _archived(file_id: str, _upload: UploadedFile) -> archives.Restored:
    return archives.restore(None, _upload.getvalue(), _upload.name)
