"""The Score page's file tab: the upload, its scoring in the background, and the results."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache, partial

import pandas as pd
import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from clozeplaus.batches import many
from clozeplaus.batches.run import FileJob, recent_jobs
from clozeplaus.errors import InputError
from clozeplaus.formats.items import ItemFile, read_item_file, template
from clozeplaus.formats.options import ANY_SCALE, ReadOptions
from clozeplaus.formats.tables import SUFFIXES
from clozeplaus.items import Item, Verdict, split_at_sentence
from clozeplaus.phrases import counted
from clozeplaus.results import Result
from clozeplaus.ui import access, file_reading, style, waiting
from clozeplaus.ui.score import state
from clozeplaus.ui.score.request import OPTIONAL_FIELDS
from clozeplaus.ui.studies.page import table_with_buttons

_FILE = "score.file"
_JOB = "score.upload.job"
_ROWS_SHOWN = 5000
_DOWNLOAD_ONLY = (*OPTIONAL_FIELDS, "kind")
_ALL, _NONE, _SEVERAL = "All items", "No plausible filler", "Several plausible fillers"


def draw() -> None:
    file = st.file_uploader(
        "A file with a sentence and fillers for each item",
        type=list(SUFFIXES),
        key=_FILE,
        on_change=_forget,
    )
    st.download_button("Download a template", template(), "items.csv", on_click="ignore")
    with st.container():
        found = (
            file_reading.read_items(file, partial(_read, file.file_id, file))[0] if file else None
        )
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


@st.cache_resource(max_entries=2, ttl=600, show_spinner="Reading the file…")
def _read(file_id: str, _file: UploadedFile, options: ReadOptions) -> ItemFile:
    return read_item_file(_file.getvalue(), _file.name, replace(options, scale=ANY_SCALE))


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
        _results(job, job.results)
    elif job.error:
        style.notice(job.error, "error")
        st.button("Try again", on_click=_start, args=(job,))
    else:
        st.text(f"Paused after {job.progress.done:,} of {counted(len(job.items), 'item')}.")
        st.button("Resume", on_click=_start, args=(job,), type="primary")


@st.fragment(run_every=1)
def _watch(job: FileJob) -> None:
    if not job.running:
        waiting.refresh_when_free("Show the results", "file-scoring-ended")
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        with st.container(gap=None):
            waiting.bar(job.progress)
        st.button("Pause", on_click=job.pause, disabled=job.pausing)
    st.caption("This goes on while you use the other tab or another page.")


def _others(shown: FileJob | None) -> None:
    """So that a file is found again after a reload."""
    others = [job for job in recent_jobs() if job is not shown]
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


def _results(job: FileJob, results: Sequence[Result]) -> None:
    each = [_verdicts(result) for result in results]
    plausible = [own.count(Verdict.PLAUSIBLE) for own in each]
    verdicts = Counter(verdict for own in each for verdict in own if verdict)
    rows = _rows(job)
    fillers = counted(sum(map(len, each)), "filler")
    st.subheader(f"{counted(len(results), 'item')} and {fillers} scored", anchor=False)
    if verdicts:
        _verdict_bar(verdicts)
        st.text(
            f"Verdicts by {results[0].answered_by}. Items with one plausible filler: "
            f"{plausible.count(1):,}. With several: {sum(count > 1 for count in plausible):,}. "
            f"With none: {plausible.count(0):,}."
        )
    if said := [*job.notes, *job.warnings]:
        style.notice("\n".join(said), "warning")
    with st.container(horizontal=True, vertical_alignment="center"):
        shown = _ALL
        if verdicts:
            shown = st.radio(
                "Show", [_ALL, _NONE, _SEVERAL], horizontal=True, label_visibility="collapsed"
            )
        for suffix in (".csv", ".xlsx"):
            st.download_button(
                f"Download results ({suffix})",
                lambda suffix=suffix: many.to_bytes(rows, suffix),  # type: ignore[misc]
                f"scores{suffix}",
                on_click="ignore",
            )
    if shown != _ALL:
        wanted = [at for at, n in enumerate(plausible) if (n == 0 if shown == _NONE else n > 1)]
        _table(job, rows[rows.index.isin(wanted)])
    else:
        _table(job, rows)


def _verdicts(result: Result) -> list[Verdict | None]:
    """A filler that an item repeats counts once, also if only its capitals differ."""
    return list({filler.text.casefold(): filler.verdict for filler in result.fillers}.values())


@lru_cache(maxsize=2)  # the page runs again for every text that is scored on its other tab
def _rows(job: FileJob) -> pd.DataFrame:
    """Indexed by each row's item."""
    places = [
        (at, place) for at, item in enumerate(job.items) for place in range(len(item.fillers))
    ]
    own = pd.DataFrame(
        [_own_columns(job.items[at], place) for at, place in places], [at for at, _ in places]
    )
    own = own.dropna(axis="columns", how="all")
    return many.beside(own, many.of_results(job.results or []), lambda _: None)


def _own_columns(item: Item, place: int) -> dict[str, object]:
    """All that the file said of the filler, so that a download can be analysed or scored again."""
    known = {name: getattr(item, name) or None for name in ("id", "sentence", *_DOWNLOAD_ONLY)}
    return known | {"gold": item.gold[place] if item.gold else None} | item.columns_of(place)


def _verdict_bar(verdicts: Counter[Verdict]) -> None:
    order = [verdict for verdict in reversed(Verdict) if verdicts[verdict]]
    bar = "".join(
        f'<div style="flex:{verdicts[one]};background:{style.COLOURS[one]}"></div>' for one in order
    )
    legend = " &nbsp; ".join(
        f'<b style="color:{style.COLOURS[one]}">{style.SIGNS[one]}</b> {verdicts[one]:,} '
        f"{one.lower()} ({verdicts[one] / verdicts.total():.0%})"
        for one in order
    )
    st.html(
        '<div aria-hidden="true" style="display:flex;gap:2px;height:.9rem;border-radius:.3rem;'
        f'overflow:hidden;margin-bottom:.4rem">{bar}</div><div>{legend}</div>'
    )


def _table(job: FileJob, rows: pd.DataFrame) -> None:
    if rows.empty:
        st.write("There is no such item in this file.")
        return
    head = rows.head(_ROWS_SHOWN)
    # "open" is the column of buttons.
    hidden = {"open", *_DOWNLOAD_ONLY}
    hidden |= {f"{name}_{part}" for name in rows for part in ("verdict", "raw")}
    number = st.column_config.NumberColumn(format="%.2f")
    columns = {
        name: number if column.dtype == "float64" else {}
        for name, column in ((str(name), rows[name]) for name in rows)
        if name not in hidden and column.replace("", None).notna().any()
    }
    items = [job.items[at] for at in head.index]
    # A cell is too narrow for a whole step, and would cut it off before the blank.
    sentences = {at: split_at_sentence(job.items[at]).sentence for at in head.index.unique()}
    head = head.assign(sentence=head.index.map(sentences))
    table_with_buttons(
        head.reset_index(drop=True), columns, items, state.open_item, "score.upload.rows"
    )
    if len(head) < len(rows):
        st.caption(f"The first {len(head):,} of {len(rows):,} rows. The downloads hold all.")
