"""Every model with its state, and the button that gets it ready."""

import streamlit as st

from clozeplaus.datasets import claire
from clozeplaus.errors import ClozeplausError
from clozeplaus.evaluation.scoreboard import NOT_RUN, Scoreboard, figure
from clozeplaus.models import catalogue, table
from clozeplaus.models.catalogue import Entry, Readiness
from clozeplaus.training import fitting
from clozeplaus.ui import access, style
from clozeplaus.ui.waiting import progress_bar


def draw(board: Scoreboard) -> None:
    entries = {entry.name: entry for entry in catalogue.entries()}
    dev = board.results["dev"]
    rows = [
        {
            "Model": name,
            "State": entry.state.value,
            "Download": f"{entry.megabytes:,} MB" if entry.megabytes else "",
            "Dev accuracy": figure(dev[name].accuracy) if name in dev else NOT_RUN,
            "Dev ρ": figure(dev[name].spearman) if name in dev else "",
            "What it looks at": entry.about,
        }
        for name, entry in entries.items()
    ]
    st.caption(f"The ensemble blends {', '.join(table.lineup())}.")
    st.dataframe(rows, hide_index=True)
    with st.container(border=True):
        entry = entries[st.selectbox("About a model, and getting it ready", list(entries))]
        st.text(entry.about)
        if entry.name in board.not_run:
            style.notice(f"{NOT_RUN.capitalize()}. {board.not_run[entry.name]}")
        elif entry.name in board.notes:
            st.text(f"The figures above: {board.notes[entry.name]}")
        _action(entry)


def _action(entry: Entry) -> None:
    if entry.state is Readiness.READY:
        style.notice("Ready. Choose it under Models on the Score page.", "success")
    elif entry.state is Readiness.BROKEN:
        style.notice(entry.remedy, "error")
    elif entry.state is Readiness.TRAIN:
        st.caption("It needs an encoder trained on a wikiHow corpus:")
        st.code(entry.remedy, language="bash")
    else:
        if entry.sends_text:
            style.notice("Fitting and using it sends the words at the blank to Google.", "warning")
        verb = (
            "Download" if entry.state is Readiness.DOWNLOAD else "Download what it needs and fit it"
        )
        size = f" (up to {entry.megabytes:,} MB)" if entry.megabytes else ""
        if st.button(verb + size, type="primary"):
            access.require_lead()
            try:
                _get_ready(entry)
            except ClozeplausError as error:
                style.notice(str(error), "error")
            else:
                st.rerun()


def _get_ready(entry: Entry) -> None:
    with progress_bar() as progress:
        if entry.state is Readiness.FIT:
            if not (claire.has("train") and claire.has("dev")):
                claire.fetch(progress=progress)
            fitting.fit(fitting.known_model(entry.name), progress)
            return
        catalogue.download(entry.name, progress)
