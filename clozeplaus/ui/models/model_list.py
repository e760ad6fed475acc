"""The models in rows, each with its figures and buttons; and the paper's tables beside ours."""

from collections.abc import Callable, Sequence
from functools import partial
from html import escape

import streamlit as st

from clozeplaus import site_files
from clozeplaus.datasets import claire
from clozeplaus.errors import ClozeplausError
from clozeplaus.evaluation import scoreboard
from clozeplaus.evaluation.scoreboard import NOT_RUN, SPLIT_NAMES, figure
from clozeplaus.models import catalogue, table
from clozeplaus.models.catalogue import Readiness
from clozeplaus.phrases import listed
from clozeplaus.progress import Progress
from clozeplaus.results import ENSEMBLE
from clozeplaus.training import fitting
from clozeplaus.ui import access, style
from clozeplaus.ui.models.standing import CurrentFigures, is_measurable, measure
from clozeplaus.ui.waiting import progress_bar

Task = Callable[[Progress], None]
_WIDTHS = (3, 6, 2, 2.4)


def draw_main(figures: CurrentFigures) -> None:
    """The models that are meant for use: ours, and those that the user has made."""
    tuned = [name for name, one in table.BUILT_IN.items() if one.head is table.HeadKind.CALIBRATED]
    _rows(list(dict.fromkeys([ENSEMBLE, *tuned, *figures.own])), figures)
    st.caption(
        "Any language model on the Hugging Face hub can rank fillers too, with no fitting: type "
        "`surprisal:openai-community/gpt2` or `pll:FacebookAI/roberta-base` under Models on the "
        "Score page. The paper’s systems are under “Replicating the paper”."
    )


def _rows(names: Sequence[str], figures: CurrentFigures) -> None:
    for name in names:
        with st.container(border=True, key=f"model-{name}".replace(".", "_")):
            _row(name, figures)


def _row(name: str, figures: CurrentFigures) -> None:
    entry = _ensemble() if name == ENSEMBLE else catalogue.entry(name)
    heading, about, numbers, buttons = st.columns(_WIDTHS)
    heading.markdown(f"**{name}**")
    size = f", {entry.megabytes:,} MB" if entry.megabytes else ""
    heading.caption(entry.state.capitalize() + size)
    about.text(f"{entry.about} {figures.notes.get(name, '')}".strip())
    if dev := figures.dev.get(name):
        numbers.markdown(f"**{dev.accuracy:.1%}** on dev  \nρ {figure(dev.spearman)}")
    else:
        numbers.caption("No figures")

    if entry.sends_text:
        style.notice("Fitting and using it sends words of the text to another service.", "warning")
    if entry.state is Readiness.BROKEN:
        style.notice(entry.remedy, "error")
    elif entry.state is Readiness.TRAIN:
        about.code(entry.remedy, language="bash", wrap_lines=True)
    if entry.usable and buttons.button("Use this model", key=f"use-{name}", width="stretch"):
        st.switch_page(site_files.page("score"), query_params={"model": _members(name)})
    for label, task in _tasks(entry, figures).items():
        if buttons.button(label, key=f"{label}-{name}", width="stretch"):
            _run(task)


def _members(name: str) -> list[str]:
    return list(table.lineup("default")) if name == ENSEMBLE else [name]


def _ensemble() -> catalogue.Entry:
    members = [catalogue.entry(name) for name in _members(ENSEMBLE)]
    state = max((member.state for member in members), key=list(Readiness).index)
    return catalogue.Entry(
        ENSEMBLE,
        f"The default. It blends the useful ones of {', '.join(one.name for one in members)}.",
        state,
        next(member.remedy for member in members if member.state is state),
        megabytes=sum({member.sources: member.megabytes for member in members}.values()),
    )


def _tasks(entry: catalogue.Entry, figures: CurrentFigures) -> dict[str, Task]:
    name = entry.name
    if entry.state is Readiness.FIT:
        return {"Download and fit": partial(_fit, name)}
    if entry.state is Readiness.DOWNLOAD:
        return {"Download now": partial(_download, name)}
    if entry.usable and name not in figures.dev and is_measurable(name):
        return {"Measure on dev": partial(measure, name)}
    return {}


def _run(task: Task) -> None:
    access.require_lead()
    try:
        with progress_bar() as progress:
            task(progress)
    except ClozeplausError as error:
        style.notice(str(error), "error")
    else:
        st.rerun()


def _download(name: str, progress: Progress) -> None:
    for member in _members(name):
        catalogue.download(member, progress)


def _fit(name: str, progress: Progress) -> None:
    if not (claire.has("train") and claire.has("dev")):
        claire.fetch(progress=progress)
    fitting.fit(fitting.known_model(name), progress)


def draw_paper(figures: CurrentFigures) -> None:
    st.caption(
        "We rebuilt every system of the paper. They are baselines, far less accurate than the "
        "tuned models. `clozeplaus reproduce` runs them on this machine."
    )
    systems = st.expander("The paper’s systems, to use or fit", key="systems", on_change="rerun")
    if systems.open:
        with systems:
            heads = {name: one.head for name, one in table.BUILT_IN.items()}
            names = [name for name, head in heads.items() if head is not table.HeadKind.CALIBRATED]
            _rows(names, figures)

    splits = [split for split in SPLIT_NAMES if split in figures.board.results]
    split = st.radio("Labels", splits, format_func=SPLIT_NAMES.__getitem__, horizontal=True)
    st.caption(scoreboard.LEGEND)
    for name in scoreboard.TABLES:
        st.markdown(f"**{name}**")
        rows = figures.board.table(name, split)
        for row in rows:
            row["Accuracy"] = row["Accuracy"].replace(NOT_RUN, "none")
        st.html(_table(rows))


def _table(rows: list[dict[str, str]]) -> str:
    """One line a row, scrolling sideways on a phone. Notes, which are long, stand beneath."""
    columns = [name for name in rows[0] if name != "Note"]
    cell = (
        '<{0} style="padding:.3rem .6rem;border-bottom:1px solid #8884;text-align:left">{1}</{0}>'
    )
    lines = [
        "".join(cell.format("th", escape(name)) for name in columns),
        *("".join(cell.format("td", escape(row[name])) for name in columns) for row in rows),
    ]
    noted: dict[str, list[str]] = {}
    for row in filter(lambda row: row["Note"], rows):
        noted.setdefault(row["Note"], []).append(row["Model"])
    notes = (f"<div>{escape(listed(names))}: {escape(note)}</div>" for note, names in noted.items())
    return (
        '<div style="overflow-x:auto" tabindex="0"><table style="white-space:nowrap;width:100%;'
        f'font-size:.875rem;border-collapse:collapse"><tr>{"</tr><tr>".join(lines)}</tr></table>'
        f'</div><small style="opacity:.75">{"".join(notes)}</small>'
    )
