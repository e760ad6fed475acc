"""Every change that the Studies page makes goes through `run`."""

from collections.abc import Callable

import streamlit as st

from clozeplaus.errors import ClozeplausError
from clozeplaus.ui import access
from clozeplaus.ui.studies import live
from clozeplaus.ui.style import notice

_OUTCOME = "studies-outcome"
_ROUND = "studies-round"
_GLANCE = 50  # characters that can be read before a short toast goes


def run(change: Callable[[], object], outcome: str | None = None) -> None:
    """Make a change and redraw the page, or say here why not and keep what was typed.

    `outcome` defaults to what `change` returns. It is shown as Markdown: no users' text.
    """
    access.require_lead()
    try:
        with st.spinner("Working…"):
            result = change()
    except ClozeplausError as error:
        notice(str(error), "error")
        return
    live.forget()
    st.session_state[_OUTCOME] = outcome or str(result)
    st.session_state[_ROUND] = st.session_state.get(_ROUND, 0) + 1
    st.rerun()


def fresh(key: str) -> str:
    """A key for a widget that should be empty again after a change."""
    return f"{key}-{st.session_state.get(_ROUND, 0)}"


def show_outcome() -> None:
    if outcome := st.session_state.pop(_OUTCOME, None):
        is_long = len(outcome) > _GLANCE
        st.toast(outcome, icon=":material/check:", duration="long" if is_long else "short")
