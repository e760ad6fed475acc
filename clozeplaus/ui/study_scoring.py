"""A study's background scoring, and its out-of-date scores, as a page shows them."""

from functools import partial

import streamlit as st

from clozeplaus.errors import ClozeplausError
from clozeplaus.studies import model_choice, scoring_jobs
from clozeplaus.studies.model_choice import Status
from clozeplaus.ui import access, background
from clozeplaus.ui.studies import page
from clozeplaus.ui.style import notice
from clozeplaus.ui.waiting import progress_bar


def show(study: str) -> bool:
    """Have the missing scores added, with a bar. Returns whether that is under way.

    When it ends the page is drawn again, though not while a dialog is open.
    """
    status = model_choice.status(study, partial(page.recent, model_choice.count_scores))
    _versions(status)
    job = scoring_jobs.start(study, status=status)
    if job is None:
        if scoring_jobs.is_paused(study) and (left := scoring_jobs.unscored(study, status)):
            with st.container(horizontal=True, vertical_alignment="center"):
                st.text(f"Scoring is paused. Items left to score: {left:,}.")
                st.button("Resume scoring", on_click=_resume, args=(study,))
        return False
    if job.running or not job.problems:
        _watch(study, job)
        return True
    notice("\n".join(["Some items are not fully scored.", *job.problems]), "warning")
    st.button("Try scoring again", on_click=_resume, args=(study,))
    return False


def _versions(status: Status) -> None:
    if not (notes := status.notes()):
        return
    notice(" ".join(notes), "warning")
    if not status.out_of_date:
        return
    with st.popover("Score again…"):
        st.write(
            "This replaces the out-of-date scores for good, and the study’s results may change. "
            "Export the study first if you need them."
        )
        pressed = st.button("Replace the scores", type="primary")
    if pressed:
        _score_again(status.study.name)


def _score_again(study: str) -> None:
    access.require_lead()
    try:
        with st.spinner("Trying the models"), progress_bar() as progress:
            failures = scoring_jobs.drop_out_of_date(study, progress)
    except ClozeplausError as error:
        notice(str(error), "error")
        return
    _resume(study)
    if not failures:
        st.rerun()
    kept = [f"{model} keeps its scores. {reason}" for model, reason in failures.items()]
    notice("\n".join(kept), "error")


@st.fragment(run_every=1)
def _watch(study: str, job: scoring_jobs.Job) -> None:
    if not job.running:
        background.refresh_when_free("Show the new scores", "scoring-ended")
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        with st.container(gap=None):
            background.bar(job.progress)
        if st.button("Pause scoring", help="Scoring goes on if you leave the page, unless paused."):
            access.require_lead()
            scoring_jobs.set_paused(study, True)
            st.rerun()


def _resume(study: str) -> None:
    access.require_lead()
    page.forget()
    scoring_jobs.set_paused(study, False)
    scoring_jobs.start(study, retry=True)
