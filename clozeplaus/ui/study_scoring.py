"""Background scoring as a page shows it."""

import streamlit as st

from clozeplaus.studies import scoring_jobs
from clozeplaus.ui import access
from clozeplaus.ui.style import notice


def show(study: str) -> bool:
    """Have the study's unscored items scored, with a bar; the page reruns when that ends.

    Returns whether scoring is under way.
    """
    job = scoring_jobs.start(study)
    if job is None:
        return False
    if job.running or not job.problems:
        _bar(job)
        return True
    notice("\n".join(["Some items are not fully scored.", *job.problems]), "warning")
    st.button("Try scoring again", on_click=_retry, args=(study,))
    return False


@st.fragment(run_every=1)
def _bar(job: scoring_jobs.Job) -> None:
    if not job.running:
        st.rerun()
    share = min(job.done / job.total, 1) if job.total else 0.0
    st.progress(share, f"{job.label}: {share:.0%}. This goes on if you leave the page.")


def _retry(study: str) -> None:
    access.require_lead()
    scoring_jobs.start(study, retry=True)
