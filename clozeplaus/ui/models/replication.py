"""What serves only to replicate the paper: its tables beside ours, and its systems."""

import streamlit as st

from clozeplaus.evaluation import scoreboard
from clozeplaus.evaluation.scoreboard import NOT_RUN, SPLIT_NAMES
from clozeplaus.models import table
from clozeplaus.ui.models import model_list
from clozeplaus.ui.models.figures import CurrentFigures


def draw(figures: CurrentFigures) -> None:
    st.caption(
        "We rebuilt every system of the paper. They are baselines, far less accurate than the "
        "tuned models. `clozeplaus reproduce` runs them on this machine."
    )
    systems = st.expander("The paper’s systems, to use or fit", key="systems", on_change="rerun")
    if systems.open:
        with systems:
            heads = {name: one.head for name, one in table.BUILT_IN.items()}
            names = [name for name, head in heads.items() if head is not table.HeadKind.CALIBRATED]
            model_list.draw(names, figures)

    splits = [split for split in SPLIT_NAMES if split in figures.board.results]
    split = st.radio("Labels", splits, format_func=SPLIT_NAMES.__getitem__, horizontal=True)
    st.caption(scoreboard.LEGEND)
    for name in scoreboard.TABLES:
        st.markdown(f"**{name}**")
        rows = figures.board.table(name, split)
        for row in rows:
            row["Accuracy"] = row["Accuracy"].replace(NOT_RUN, "none")
        st.table(rows, hide_index=True, border="horizontal")
