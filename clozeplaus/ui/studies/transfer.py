"""The tab for getting ratings out and in, and the form that restores a whole study."""

from dataclasses import astuple, replace

import pandas as pd
import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from clozeplaus.formats import rating_columns
from clozeplaus.formats.headers import IGNORE
from clozeplaus.formats.options import ReadOptions
from clozeplaus.formats.preview import FileColumn, file_columns
from clozeplaus.formats.tables import SUFFIXES
from clozeplaus.store.records import Study
from clozeplaus.studies import exports, imports, restoring
from clozeplaus.studies.imports import RatingsReport
from clozeplaus.ui import file_reading
from clozeplaus.ui.studies import actions, chosen, dialogs, exporting
from clozeplaus.ui.waiting import progress_bar

_REPLACEMENTS_SHOWN = 1_000


def show(study: Study) -> None:
    exporting.show(study)
    st.markdown("#### Import ratings")
    upload = st.file_uploader(
        "An export, a table with `rater`, `item`, `filler` and `rating`, or a survey’s results "
        "with a row for each rater",
        type=list(SUFFIXES),
        key=actions.fresh(f"ratings-file-{study.id}"),
    )
    if upload:
        _preview(study, upload)


def restore_form() -> None:
    upload = st.file_uploader(
        "A file from **Export and import › The whole study**",
        type=[exports.ARCHIVE_SUFFIX],
        key=actions.fresh("archive"),
    )
    found = upload and file_reading.attempt(lambda: _archived(upload.file_id, upload))
    if not (upload and found):
        return

    def restore() -> str:
        with progress_bar() as progress:
            done = restoring.restore(name, upload.getvalue(), upload.name, progress=progress)
        chosen.remember(name)
        dialogs.close()
        return f"Study restored. {done}"

    st.text("\n".join([str(found), *found.notes]))
    name = st.text_input("Name of the restored study", found.archived_as)
    if st.button("Restore study", type="primary"):
        actions.run(restore)


def _preview(study: Study, upload: UploadedFile) -> None:
    def add() -> RatingsReport:
        return imports.add_ratings(study.name, upload.getvalue(), upload.name, options, blind=blind)

    options = ReadOptions(file_reading.assigned(upload))
    report = file_reading.attempt(lambda: _dry_run(study.name, upload.file_id, upload, options))
    columns = _columns(upload.file_id, upload, options)
    roles = [*rating_columns.ROLES, IGNORE]
    if report:
        read_as = {heading: role for role, heading in report.columns.items()}
        columns = [replace(one, role=read_as.get(one.heading, "")) for one in columns]
    if not report or "rating" not in report.columns or options.columns:
        roles += imports.filler_roles(study)
    is_open = bool(columns and (options.columns or not report))
    with st.expander("Columns, and how they are read", expanded=is_open):
        file_reading.assign(upload, columns, roles, "not used")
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
        actions.run(add)


@st.cache_resource(max_entries=4, ttl=30, show_spinner="Reading the file…")
def _dry_run(
    study: str, file_id: str, _upload: UploadedFile, options: ReadOptions
) -> RatingsReport:
    return imports.add_ratings(study, _upload.getvalue(), _upload.name, options, dry_run=True)


@st.cache_resource(max_entries=8, ttl=600, show_spinner=False)
def _columns(file_id: str, _upload: UploadedFile, options: ReadOptions) -> list[FileColumn]:
    return file_columns(_upload.getvalue(), _upload.name, rating_columns.long_schema(options))


@st.cache_resource(max_entries=2, ttl=600, show_spinner="Reading the file…")
def _archived(file_id: str, _upload: UploadedFile) -> restoring.Restored:
    return restoring.restore(None, _upload.getvalue(), _upload.name)
