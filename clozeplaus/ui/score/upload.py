"""The Score page's file tab. The scoring itself goes on in the background."""

import streamlit as st

from clozeplaus.batches import jobs
from clozeplaus.batches.jobs import FileJob
from clozeplaus.formats import items as item_files
from clozeplaus.ui import access, background, style
from clozeplaus.ui.score import file_results, state
from clozeplaus.ui.score.file_results import counted

_FILE = "score.file"
_READ = "score.upload.read"
_JOB = "score.upload.job"


def draw() -> None:
    file = st.file_uploader(
        "A file with a sentence and fillers for each item",
        type=list(item_files.SUFFIXES),
        key=_FILE,
        on_change=_forget,
    )
    st.download_button("Download a template", item_files.template(), "items.csv", on_click="ignore")
    if file is not None and _READ not in st.session_state:
        notes: list[str] = []
        items = item_files.read_items(file.getvalue(), file.name, warn=notes.append)
        st.session_state[_READ] = FileJob(file.name, items, [], notes)
    job: FileJob | None = st.session_state.get(_JOB)
    with st.container():
        if job:
            _show(job)
        if (read := job or st.session_state.get(_READ)) and not read.running:
            _offer(read)
    _others(job)


def _forget() -> None:
    st.session_state.pop(_READ, None)
    st.session_state.pop(_JOB, None)


def _offer(read: FileJob) -> None:
    """The button that scores a file, unless that was done with the models now chosen."""
    models = state.chosen_models()
    if models == read.models:
        return
    if read.notes and not read.results:
        style.notice("\n".join(read.notes), "warning")
    st.text(f"Models: {', '.join(models)}. The first tab chooses them.")
    again = " with these models" if read.models else ""
    job = FileJob(read.name, read.items, models, read.notes)
    label = f"Score {counted(len(read.items), 'item')}{again}"
    st.button(label, type="primary", on_click=_start, args=(job,))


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
