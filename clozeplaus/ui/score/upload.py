"""The Score page's file tab. The scoring itself goes on in the background."""

import streamlit as st

from clozeplaus.batches import jobs
from clozeplaus.batches.jobs import FileJob
from clozeplaus.errors import InputError
from clozeplaus.formats import items as item_files
from clozeplaus.items import Item
from clozeplaus.ui import access, background, file_reading, style
from clozeplaus.ui.score import file_results, state
from clozeplaus.ui.score.file_results import counted

_FILE = "score.file"
_JOB = "score.upload.job"


def draw() -> None:
    file = st.file_uploader(
        "A file with a sentence and fillers for each item",
        type=list(item_files.SUFFIXES),
        key=_FILE,
        on_change=_forget,
    )
    st.download_button("Download a template", item_files.template(), "items.csv", on_click="ignore")
    with st.container():
        found = file_reading.read_items(file) if file else None
    job: FileJob | None = st.session_state.get(_JOB)
    with st.container():
        if file and found:
            _offer(file.name, found.items, found.notes, job)
        elif job:
            _offer(job.name, job.items, job.notes, job)
    with st.container():
        if job:
            _show(job)
    _others(job)


def _forget() -> None:
    st.session_state.pop(_JOB, None)


def _offer(name: str, items: list[Item], notes: list[str], shown: FileJob | None) -> None:
    """The button that scores a file, unless `shown` has these items and the models now chosen."""
    try:
        models = state.chosen_models()
    except InputError as error:
        style.notice(str(error), "error")
        return
    same_items = shown is not None and shown.items == items
    if shown and same_items and shown.models == models:
        return
    if notes and not same_items:
        style.notice("\n".join(notes), "warning")
    with st.container(horizontal=True, vertical_alignment="center"):
        label = f"Score {counted(len(items), 'item')}{' again' if same_items else ''}"
        job = FileJob(name, items, models, notes)
        st.button(label, type="primary", on_click=_start, args=(job,))
        st.text(f"with {', '.join(models)}, as chosen under Models on the first tab")


def _start(job: FileJob) -> None:
    access.require_lead()
    st.session_state[_JOB] = job
    job.start()


def _show(job: FileJob) -> None:
    st.text(f"{job.name}, with {', '.join(job.models)}")
    if job.running:
        _watch(job)
    elif job.results is not None:
        file_results.draw(job, job.results)
    elif job.error:
        style.notice(job.error, "error")
        st.button("Try again", on_click=_start, args=(job,))
    else:
        st.text(f"Paused after {job.progress.done:,} of {counted(len(job.items), 'item')}.")
        st.button("Resume", on_click=_start, args=(job,), type="primary")


@st.fragment(run_every=1)
def _watch(job: FileJob) -> None:
    if not job.running:
        background.refresh_when_free("Show the results", "file-scoring-ended")
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        with st.container(gap=None):
            background.bar(job.progress)
        st.button("Pause", on_click=job.pause, disabled=job.pausing)
    st.caption("This goes on while you use the other tab or another page.")


def _others(shown: FileJob | None) -> None:
    """So that a file is found again after a reload."""
    others = [job for job in jobs.recent() if job is not shown]
    if not others:
        return
    with st.expander("Recent files", expanded=shown is None):
        for job in others:
            how_far = "scored" if job.results else "being scored" if job.running else "stopped"
            with st.container(horizontal=True, vertical_alignment="center"):
                st.button("Open", key=f"score.upload.{job.id}", on_click=_open, args=(job,))
                st.text(f"{job.name}: {counted(len(job.items), 'item')}, {how_far}")


def _open(job: FileJob) -> None:
    access.require_lead()
    st.session_state[_JOB] = job
