"""Telling people what they are waiting for."""

from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from clozeplaus import scoring
from clozeplaus.progress import Progress


@contextmanager
def progress_bar() -> Iterator[Progress]:
    place = st.empty()

    def report(label: str, done: int, total: int) -> None:
        with place.container():
            st.text(label)
            st.progress(min(done / max(total, 1), 1.0))

    try:
        yield report
    finally:
        place.empty()


def models_ready() -> bool:
    """Until they are, show how far they have come, and run the page again when they are."""
    if scoring.warm_up().finished:
        return True
    _watch_warm_up()
    return False


@st.fragment(run_every=0.5)
def _watch_warm_up() -> None:
    state = scoring.warm_up()
    if state.finished:
        st.rerun()
    st.subheader("Getting the models ready")
    st.text(f"{state.label}: {state.share:.0%}" if state.share else f"{state.label} …")
    st.progress(state.share)
    st.caption("Weights are downloaded once; later starts work offline. You can type meanwhile.")
