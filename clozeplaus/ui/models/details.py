"""One model's errors on dev."""

import plotly.graph_objects as go
import streamlit as st

from clozeplaus.evaluation.contrasts import ContrastFigures
from clozeplaus.evaluation.scoreboard import COMMONEST, figure
from clozeplaus.items import Verdict
from clozeplaus.ui import style
from clozeplaus.ui.models.figures import CurrentFigures

_SETS = {
    "near-misses": "How-to near misses (our own, model-labelled)",
    "comve-dev": "ComVE, dev split",
    "piqa": "PIQA, a sample",
}


def draw(current: CurrentFigures) -> None:
    name = st.selectbox("Model", [name for name in current.dev if name != COMMONEST])
    figures = current.dev[name]
    left, right = st.columns(2, gap="large")
    with left:
        st.markdown("**Verdicts on dev: people’s against the model’s**")
        names = [f"{style.SIGNS[verdict]} {verdict.lower()}" for verdict in Verdict]
        matrix = go.Figure(
            go.Heatmap(
                z=figures.confusion,
                x=names,
                y=names,
                texttemplate="%{z}",
                colorscale="Purples",
                showscale=False,
                hoverinfo="skip",
            )
        )
        matrix.update_xaxes(title="The model", fixedrange=True)
        matrix.update_yaxes(title="People", autorange="reversed", fixedrange=True)
        style.chart(matrix.update_layout(height=300, margin={"l": 0, "r": 0, "t": 0, "b": 0}))
    with right:
        st.markdown("**By clarification kind, on dev**")
        rows = [
            {"Kind": kind, "Accuracy": figure(one["accuracy"]), "ρ": figure(one["spearman"])}
            for kind, one in figures.by_kind.items()
        ]
        st.table(rows, hide_index=True, border="horizontal")
        st.text(current.notes[name])
    if figures.common_sense:
        _common_sense(figures.common_sense)


def _common_sense(sets: dict[str, ContrastFigures]) -> None:
    st.markdown("**Common sense: a right filler against a close but wrong one**")
    rows = [
        {
            "Set": _SETS.get(name, name),
            "Items": f"{one.items:,}",
            "Right filler ranked first": f"{one.right_first:.1%}",
            "Right fillers called plausible": f"{one.right_plausible:.1%}",
            "Wrong fillers called plausible": f"{one.wrong_plausible:.1%}",
        }
        for name, one in sets.items()
    ]
    st.table(rows, hide_index=True, border="horizontal")
    st.caption("No model was trained on these items.")
