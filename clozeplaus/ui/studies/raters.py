"""The Raters tab: who has rated what, and who is careless."""

from collections.abc import Callable
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st
from streamlit import column_config as column

from clozeplaus.errors import InputError
from clozeplaus.store.records import Category, Study
from clozeplaus.studies import quality, raters
from clozeplaus.ui.studies import page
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
    "note": column.TextColumn("Note", width=240),
}
_RECORDED = {
    "consent_at": "Answered the consent text (UTC)",
    "completed_at": "Earned the code (UTC)",
    "prolific_study": "Prolific study",
    "prolific_session": "Prolific session",
}


@page.live
def show(study: Study) -> None:
    table = page.recent(quality.by_rater, study)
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
        page.download_table("Download this table", lambda: table, "raters.csv")
    _log("Raters’ comments", page.recent(quality.comments, study), "comments")
    _log("Ratings that were changed", page.recent(quality.changes, study), "changes")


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
    open_one = partial(_open, study)
    page.table_with_buttons(shown, columns, table["rater"].tolist(), open_one, "raters")


def _open_chosen(study: Study, key: str) -> None:
    name, st.session_state[key] = st.session_state[key], None
    if name is not None:
        _open(study, name)


def _log(title: str, rows: pd.DataFrame, name: str) -> None:
    with st.container():
        if not rows.empty:
            with st.expander(f"{title} ({len(rows):,})", key=f"log-{name}"):
                page.plain_table(rows)
                page.download_table("Download", lambda: rows, f"{name}.csv")


def _open(study: Study, name: str) -> None:
    page.open_dialog("Rater", partial(_rater, study, name))


def _rater(study: Study, name: str) -> None:
    rater = next((one for one in raters.list_raters(study) if one.name == name), None)
    if rater is None:
        raise InputError("This rater has been erased.")
    _record(quality.participants(study).set_index("rater").loc[name].dropna().to_dict(), name)
    if rater.excluded:
        published = f"Reports say “{rater.exclusion_category}”."
        notice(f"Excluded: {rater.exclusion_reason}\n{published}", "warning")
        if st.button("Include again"):
            _run(lambda: raters.include(study, name), "Rater included again.")
    else:
        with st.form(page.fresh("exclude")):
            st.write(
                "If you exclude this rater, their ratings are kept but leave the results, and "
                "their items go to others."
            )
            every = list(Category)
            category = st.selectbox("Category, which reports show", every, len(every) - 1)
            reason = st.text_input("Reason", placeholder="A note for you alone")
            if st.form_submit_button("Exclude"):
                _run(lambda: raters.exclude(study, name, reason, category), "Rater excluded.")
    with st.expander("Erase a participant who withdraws"):
        st.write(
            "This deletes their name, consent, answers, ratings, words and comments, and cannot be "
            "undone. No link or import can bring them back."
        )
        if st.button("Erase for good", icon=":material/delete:"):
            page.run(lambda: _erase(study, name), "Participant erased.")


def _erase(study: Study, name: str) -> None:
    remains = "\n".join(raters.erase(study, name))
    page.set_dialog("Erased from the study", partial(notice, remains))


def _record(recorded: dict[Any, Any], name: str) -> None:
    wording, consented = recorded.pop("consent_text", None), recorded.pop("consented", None)
    lines = [name]
    if consented is not None:
        lines.append(f"Consent: {'given' if consented else 'declined'}")
    for key, value in recorded.items():
        shown = f"{value:%Y-%m-%d %H:%M}" if isinstance(value, pd.Timestamp) else value
        lines.append(f"{_RECORDED.get(key, key)}: {shown or '–'}")
    st.text("\n".join(lines))
    if wording:
        with st.expander("The consent text that they answered"):
            st.text(wording)


def _run(change: Callable[[], object], outcome: str) -> None:
    def change_and_close() -> None:
        change()
        page.close_dialog()

    page.run(change_and_close, outcome)
