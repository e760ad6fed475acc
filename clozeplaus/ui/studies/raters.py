"""The Raters tab: who has rated what, and who is careless."""

from functools import partial

import pandas as pd
import streamlit as st
from streamlit import column_config as column

from clozeplaus.store.records import Study
from clozeplaus.studies import quality
from clozeplaus.ui.studies import live, rater_view, tables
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
    "completed": column.CheckboxColumn("Earned the code"),
    "note": column.TextColumn("Note"),
}


@live.part
def show(study: Study) -> None:
    table = live.recent(quality.by_rater, study.name)
    if table.empty:
        st.write("Nobody has been invited or has come yet.")
        if st.button("Invite raters", type="primary"):
            st.session_state["next-tab"] = "Links"
            st.rerun()
        return
    with st.container():  # always there, so that a new warning does not rebuild the table
        _warn(table)
    _table(study, table)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        key = f"rater-to-open-{study.id}"
        st.selectbox(
            "Exclude, include or erase a rater",
            table["rater"],
            index=None,
            placeholder="Choose a rater",
            width=300,
            key=key,
            on_change=_open_chosen,
            args=(study, key),
        )
        tables.download("Download this table", lambda: table, "raters.csv")
    _log("Raters’ comments", live.recent(quality.comments, study.name), "comments")
    _log("Ratings that were changed", live.recent(quality.changes, study.name), "changes")


def _warn(table: pd.DataFrame) -> None:
    doubtful = table[(table["concerns"] != "") & table["exclusion_reason"].isna()]
    if not doubtful.empty:
        named = (doubtful["rater"] + " (" + doubtful["concerns"] + ")").tolist()
        more = f"; {len(named) - _NAMED_AT_MOST} more" if len(named) > _NAMED_AT_MOST else ""
        notice(f"Worth a look: {'; '.join(named[:_NAMED_AT_MOST])}{more}.", "warning")


def _table(study: Study, table: pd.DataFrame) -> None:
    declined = ~table["consented"].fillna(True)
    shown = table.round({"commonest_share": 2}).assign(
        checked=table["failed_checks"].astype(str) + " of " + table["checks"].astype(str),
        note=("Excluded: " + table["exclusion_reason"]).fillna(
            table["concerns"].mask(declined, "declined consent")
        ),
    )
    applies = {
        "checked": table["checks"].any(),
        "completed": study.completion_code or study.completion_url,
    }
    columns = {name: one for name, one in _COLUMNS.items() if applies.get(name, True)}
    open_one = partial(rater_view.open_rater, study.name)
    tables.with_open_buttons(shown, columns, table["rater"].tolist(), open_one, "raters")


def _open_chosen(study: Study, key: str) -> None:
    name, st.session_state[key] = st.session_state[key], None
    if name is not None:
        rater_view.open_rater(study.name, name)


def _log(title: str, rows: pd.DataFrame, name: str) -> None:
    with st.container():
        if not rows.empty:
            with st.expander(f"{title} ({len(rows):,})", key=f"log-{name}"):
                tables.plain(rows)
                tables.download("Download", lambda: rows, f"{name}.csv")
