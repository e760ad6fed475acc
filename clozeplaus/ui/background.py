"""Work in another thread as a page shows it."""

import streamlit as st

from clozeplaus.time_left import Tracker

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
