"""A study's models on a page: the tab that chooses and uploads them, and their scoring."""

import time
from collections.abc import Callable
from functools import partial

import streamlit as st

from clozeplaus import scoring
from clozeplaus.errors import ClozeplausError
from clozeplaus.formats.options import ReadOptions
from clozeplaus.formats.tables import SUFFIXES
from clozeplaus.models import catalogue
from clozeplaus.results import ENSEMBLE
from clozeplaus.store.records import Study
from clozeplaus.store.scores import counts
from clozeplaus.studies import model_choice, scoring_jobs
from clozeplaus.studies.model_choice import Status
from clozeplaus.studies.transfer import scores
from clozeplaus.ui import access, file_reading, waiting
from clozeplaus.ui.studies import page
from clozeplaus.ui.style import notice
from clozeplaus.ui.waiting import progress_bar

_OUTCOME = "study-models-outcome"
_OUTCOME_SECONDS = 30  # so that it outlasts the redrawing at the end of a short scoring
_ROUND = "study-models-round"


def show(study: Study) -> None:
    status = model_choice.status(study)
    # Widgets start afresh for another study and after each change.
    key = f"{status.study.id}-{st.session_state.get(_ROUND, 0)}"
    with st.container():
        study_id, until, outcome = st.session_state.get(_OUTCOME, (0, 0, ""))
        if study_id == status.study.id and time.monotonic() < until:
            notice(outcome, "success")
        if status.unknown:
            notice(f"This installation has no model {', '.join(status.unknown)}.", "warning")
    _table(status)
    left, right = st.columns([2, 3], gap="large")
    with left:
        _choice(status, key)
    with right:
        _upload(status, key)
        _removal(status, key)


def _table(status: Status) -> None:
    rows = [
        {
            "Model": one.name,
            "Fillers scored": f"{one.scored:,} of {status.fillers:,}",
            "State": one.state,
            "Version": ", ".join(one.versions),
        }
        for one in status.models.values()
    ]
    st.dataframe(rows, hide_index=True)


def _choice(status: Status, key: str) -> None:
    study = status.study
    chosen = status.chosen
    usable = [entry.name for entry in catalogue.entries() if entry.usable]
    st.subheader("Choose models", anchor=False)
    picked = st.multiselect(
        "Models that score this study",
        list(dict.fromkeys([ENSEMBLE, *chosen, *usable])),
        chosen,
        format_func=lambda name: "ensemble (default line-up)" if name == ENSEMBLE else name,
        key=f"study-models-{key}",
    )
    other = st.text_input(
        "Add a model by name",
        placeholder="surprisal:openai-community/gpt2",
        help="`surprisal:`, `logprob:` or `pll:` and a hub checkpoint or a folder, or `chat:` and "
        "the name of a chat model, which is given the raters’ guidelines.",
        key=f"study-model-name-{key}",
    ).strip()
    models = [*picked, other] if other else picked
    sending = [
        name
        for name in models
        if name not in (ENSEMBLE, *chosen) and model_choice.is_model(name)
        if scoring.sends_text(name)
    ]
    agreed = True
    if sending:
        notice(f"{', '.join(sending)} sends the items’ text to another service.", "warning")
        agreed = st.checkbox("Send this study’s text there", key=f"study-models-send-{key}")
    if st.button("Save models", type="primary"):
        if agreed:
            _change(status, lambda: ["Models saved.", *model_choice.choose(study, models)])
        else:
            notice("Nothing was saved. Tick the box above, or leave that model out.", "error")


def _upload(status: Status, key: str) -> None:
    study = status.study
    st.subheader("Add scores from elsewhere", anchor=False)
    file = st.file_uploader(
        "A table with item, filler and score, on any scale, or a SemEval submission",
        type=list(SUFFIXES),
        key=f"study-scores-file-{key}",
    )
    if file is None:
        return
    model = st.text_input(
        "Name of the model", file.name.rpartition(".")[0], key=f"study-scores-name-{file.file_id}"
    )
    lower = st.checkbox("Lower is better", help="As with surprisal or a loss.")

    def add(options: ReadOptions, *, dry_run: bool = True) -> scores.Upload:
        given = study, model, file.getvalue(), file.name, options
        return scores.add(*given, lower_is_better=lower, dry_run=dry_run)

    preview, options = file_reading.read_scores(file, add)
    if preview is None:
        return
    kind = "warning" if preview.unmatched or preview.replaced else "info"
    notice("\n".join([preview.summary(), *preview.details()]), kind)
    if st.button("Add scores", type="primary"):
        _change(status, lambda: ["Scores added.", add(options, dry_run=False).summary()])


def _removal(status: Status, key: str) -> None:
    uploaded = [name for name, one in status.models.items() if one.uploaded]
    if not uploaded:
        return

    def remove() -> list[str]:
        scores.remove(status.study, model)
        return [f"Removed {model} and its scores."]

    with st.expander("Remove an uploaded model"):
        model = st.selectbox("Uploaded model", uploaded, key=f"study-scores-removal-{key}")
        if st.button("Remove it and its scores"):
            _change(status, remove)


def _change(status: Status, change: Callable[[], list[str]]) -> None:
    """Make a change and show what it returns, which may hold users' text, on the redrawn tab."""
    access.require_lead()
    try:
        outcome = " ".join(change())
    except ClozeplausError as error:
        notice(str(error), "error")
        return
    page.forget()
    st.session_state[_OUTCOME] = (status.study.id, time.monotonic() + _OUTCOME_SECONDS, outcome)
    st.session_state[_ROUND] = st.session_state.get(_ROUND, 0) + 1
    st.rerun()


def show_scoring(study: Study) -> bool:
    """Have the missing scores added, with a bar. Returns whether that is under way.

    When it ends the page is drawn again, though not while a dialog is open.
    """
    status = model_choice.status(study, partial(page.recent, counts))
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
        _score_again(status.study)


def _score_again(study: Study) -> None:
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
def _watch(study: Study, job: scoring_jobs.Job) -> None:
    if not job.running:
        waiting.refresh_when_free("Show the new scores", "scoring-ended")
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        with st.container(gap=None):
            waiting.bar(job.progress)
        if st.button("Pause scoring", help="Scoring goes on if you leave the page, unless paused."):
            access.require_lead()
            scoring_jobs.set_paused(study, True)
            st.rerun()


def _resume(study: Study) -> None:
    access.require_lead()
    page.forget()
    scoring_jobs.set_paused(study, False)
    scoring_jobs.start(study, retry=True)
