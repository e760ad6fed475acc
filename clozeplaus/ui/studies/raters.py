"""The Raters tab: who has rated what, and who is careless."""

from functools import partial

import pandas as pd
import streamlit as st
from streamlit import column_config as column

from clozeplaus.store import snapshots
from clozeplaus.studies import exports, quality, raters
from clozeplaus.studies.data import StudyData
from clozeplaus.ui.studies import actions
from clozeplaus.ui.style import notice

_NAMED_AT_MOST = 8
_COLUMNS = {
    "rater": column.TextColumn("Rater", pinned=True),
    "items": column.NumberColumn("Items", help="Finished, not counting check items."),
    "skipped": column.NumberColumn("Skipped"),
    "seconds_per_item": column.NumberColumn("Time an item", format="%.0f s", help="The median."),
    "checked": column.TextColumn("Checks failed"),
    "commonest_share": column.NumberColumn(
        "Same answer", format="percent", help="The share of their most frequent rating."
    ),
    "agreement": column.NumberColumn(
        "Agreement", format="%.2f", help="Spearman’s correlation with the mean of the other raters."
    ),
    "note": column.TextColumn("Note"),
}


def show(study: StudyData) -> None:
    if study.raters.empty:
        st.write("Nobody has been invited yet.")
        st.button(
            "Invite raters",
            type="primary",
            on_click=st.session_state.update,
            args=({"tab": "Links"},),
        )
        return
    table = quality.by_rater(study)
    doubtful = table[(table["concerns"] != "") & table["exclusion_reason"].isna()]
    if not doubtful.empty:
        named = (doubtful["rater"] + " (" + doubtful["concerns"] + ")").tolist()
        more = f"; {len(named) - _NAMED_AT_MOST} more" if len(named) > _NAMED_AT_MOST else ""
        notice(f"Worth a look: {'; '.join(named[:_NAMED_AT_MOST])}{more}.", "warning")
    shown = table.round({"commonest_share": 2}).assign(
        checked=table["failed_checks"].astype(str) + " of " + table["checks"].astype(str),
        note=("Excluded: " + table["exclusion_reason"]).fillna(table["concerns"]),
    )
    st.dataframe(shown[list(_COLUMNS)], hide_index=True, column_config=_COLUMNS, placeholder="–")
    st.download_button(
        "Download this table",
        partial(exports.table, table, ".csv"),
        "raters.csv",
        type="tertiary",
        icon=":material/download:",
    )
    _exclusion(study.study.name, table)
    _log("Raters’ comments", snapshots.flagged(study.study.id), "comments.csv")
    _log("Ratings that were changed", snapshots.changes(study.study.id), "changes.csv")


def _exclusion(study: str, table: pd.DataFrame) -> None:
    excluded = table["exclusion_reason"].notna()
    if not excluded.all():
        with st.form(actions.fresh("exclude")):
            st.write("**Exclude a rater.** Their ratings are kept, and their items go to others.")
            with st.container(horizontal=True, vertical_alignment="bottom"):
                name = st.selectbox(
                    "Rater to exclude", table.loc[~excluded, "rater"], index=None, width=240
                )
                reason = st.text_input("Reason")
                submitted = st.form_submit_button("Exclude")
            if submitted and name is None:
                notice("Choose the rater to exclude.", "error")
            elif submitted:
                actions.run(lambda: raters.exclude(study, str(name), reason), "Rater excluded.")
    if excluded.any():
        with st.container(horizontal=True, vertical_alignment="bottom"):
            back: str = st.selectbox("Excluded rater", table.loc[excluded, "rater"], width=240)
            pressed = st.button("Include again")
        if pressed:
            actions.run(lambda: raters.include(study, back), "Rater included again.")


def _log(title: str, rows: pd.DataFrame, file_name: str) -> None:
    if not rows.empty:
        with st.expander(f"{title} ({len(rows):,})"):
            st.dataframe(rows.rename(columns=str.capitalize), hide_index=True)
            st.download_button("Download", partial(exports.table, rows, ".csv"), file_name)
