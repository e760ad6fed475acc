"""The chosen study, which Studies and Compare share.

The address names it, so that a link or a reload keeps it. Going to another page clears the
address, so the session remembers it too.
"""

import streamlit as st

from clozeplaus.store.keys import name_key
from clozeplaus.store.records import Study
from clozeplaus.studies import manage
from clozeplaus.ui.style import notice

_PARAMETER = "study"
_REMEMBERED = "chosen-study"


def choose(width: int = 360) -> Study | None:
    """Draw the picker. None if there is no study, or the wanted one is gone, which it then says."""
    studies = manage.list_studies()[::-1]
    wanted = st.query_params.get(_PARAMETER) or st.session_state.get(_REMEMBERED)
    if wanted:
        found = next((one for one in studies if name_key(one.name) == name_key(wanted)), None)
    else:
        found = studies[0] if studies else None
    if studies:
        names = [one.name for one in studies]
        # A key for each choice, so that the widget never holds one of its own against the address.
        key = f"study-picker-{found.id if found else ''}"
        st.session_state[key] = found.name if found else None
        st.selectbox(
            "Study",
            names,
            key=key,
            placeholder="Choose a study",
            width=width,
            on_change=lambda: remember(st.session_state[key]),
        )
    if found:
        remember(found.name)
    elif wanted:
        notice(f"There is no study “{wanted}”. It may have been deleted.", "warning")
    return found


def remember(name: str | None) -> None:
    """Make this the chosen study. With None it is the newest."""
    st.session_state[_REMEMBERED] = name
    if name is None:
        st.query_params.pop(_PARAMETER, None)
    elif st.query_params.get(_PARAMETER) != name:  # each write is an entry in the browser's history
        st.query_params[_PARAMETER] = name
