"""Telling people what they are waiting for, in the page's own thread or in another."""

from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from clozeplaus import scoring
from clozeplaus.progress import Progress, Tracker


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


# Only the browser knows whether a dialog is open, and a full run of the page would close it.
_PRESS_WHEN_FREE = """<script>(() => {
  const timer = setInterval(() => {
    const button = document.querySelector('.st-key-%s button');
    const busy = document.querySelector('[role="dialog"], [data-test-script-state="running"]');
    const ready = button?.offsetParent && !busy;  // not while it is on a hidden tab
    if (ready) button.click();
    if (ready || !button) clearInterval(timer);
  }, 300);
})()</script>"""


def bar(progress: Tracker) -> None:
    st.text(str(progress))  # a label can hold a model's name, which is not Markdown
    st.progress(progress.share)


def refresh_when_free(label: str, key: str) -> None:
    """In a fragment: a button that runs the whole page. It presses itself if no dialog is open."""
    if st.button(label, key=key, icon=":material/refresh:"):
        st.rerun()
    st.html(_PRESS_WHEN_FREE % key, unsafe_allow_javascript=True)
