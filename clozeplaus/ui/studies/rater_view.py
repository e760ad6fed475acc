"""One rater in a dialog: what is recorded of them, excluding them, and erasing them."""

from collections.abc import Callable
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from clozeplaus.errors import InputError
from clozeplaus.studies import quality, raters
from clozeplaus.ui.studies import actions, dialogs
from clozeplaus.ui.style import notice

_RECORDED = {
    "consent_at": "Answered the consent text (UTC)",
    "completed_at": "Earned the code (UTC)",
    "prolific_study": "Prolific study",
    "prolific_session": "Prolific session",
}


def open_rater(study: str, name: str) -> None:
    dialogs.open_dialog("Rater", partial(_draw, study, name))


def _draw(study: str, name: str) -> None:
    rater = next((one for one in raters.list_raters(study) if one.name == name), None)
    if rater is None:
        raise InputError(f"The rater “{name}” has been erased.")
    _record(quality.participants(study).set_index("rater").loc[name].dropna().to_dict(), name)
    if rater.excluded:
        notice(f"Excluded: {rater.exclusion_reason}", "warning")
        if st.button("Include again"):
            _run(lambda: raters.include(study, name), "Rater included again.")
    else:
        with st.form(actions.fresh("exclude")):
            st.write(
                "If you exclude this rater, their ratings are kept but leave the results, and "
                "their items go to others."
            )
            reason = st.text_input("Reason")
            if st.form_submit_button("Exclude"):
                _run(lambda: raters.exclude(study, name, reason), "Rater excluded.")
    with st.expander("Erase a participant who withdraws"):
        st.write(
            "This deletes their name, consent, answers, ratings and comments, and cannot be "
            "undone. Exports and backups that you have already made still hold them. Only the "
            "number of withdrawals is kept, so on the open link they could start afresh."
        )
        if st.button("Erase for good", icon=":material/delete:"):
            _run(lambda: raters.erase(study, name), "Participant erased.")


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
        dialogs.close()

    actions.run(change_and_close, outcome)
