"""Our default beside the paper's best and the published systems."""

import plotly.graph_objects as go
import streamlit as st

from clozeplaus.evaluation import paper
from clozeplaus.evaluation.scoreboard import COMMONEST, Scoreboard
from clozeplaus.results import ENSEMBLE
from clozeplaus.ui import style

_OURS, _RERUN, _PUBLISHED = "Ours", "Baselines, run here", "As published"
_COLOURS = {_OURS: "#7B52D1", _RERUN: "#009E73", _PUBLISHED: "#8A8F98"}


def draw(board: Scoreboard) -> None:
    dev = board.results["dev"]
    ours, theirs, winner = dev[ENSEMBLE], dev[paper.BEST.model], paper.PUBLISHED[0]
    st.markdown(
        f"The default model gives people’s verdict on **{ours.accuracy:.0%}** of fillers. On the "
        f"same labels the paper’s best gives it on **{theirs.accuracy:.0%}**. The winner of the "
        f"shared task reached {winner.accuracy:.0%}, on the test split."
    )
    run_here = [
        (_OURS, "Default ensemble", ours),
        (_OURS, "Light model, tuned-base", dev["tuned-base"]),
        (_RERUN, "The paper’s best", theirs),
        (_RERUN, "Always the commonest", dev[COMMONEST]),
    ]
    systems = [
        *((group, f"{name} · dev", one.accuracy, one.spearman) for group, name, one in run_here),
        *(
            (_PUBLISHED, f"{one.system} · test", one.accuracy, one.spearman)
            for one in paper.PUBLISHED
        ),
        (_PUBLISHED, "The paper’s best · earlier dev", paper.BEST.accuracy or 0, None),
    ]
    systems.sort(key=lambda system: system[2])
    figure = go.Figure()
    for group, colour in _COLOURS.items():
        own = [system[1:] for system in systems if system[0] == group]
        figure.add_bar(
            y=[name for name, _, _ in own],
            x=[accuracy for _, accuracy, _ in own],
            text=[f"{share:.1%}" + (f" · ρ {rho:.2f}" if rho else "") for _, share, rho in own],
            name=group,
            orientation="h",
            marker_color=colour,
            hoverinfo="skip",
            insidetextfont={"color": "white"},
        )
    figure.update_xaxes(tickformat=".0%", fixedrange=True)
    figure.update_yaxes(categoryarray=[system[1] for system in systems], fixedrange=True)
    figure.update_layout(
        height=380,
        barmode="overlay",
        margin={"l": 0, "r": 0, "t": 0, "b": 0},
        legend={"orientation": "h", "yref": "container", "y": 0, "yanchor": "bottom"},
    )
    style.chart(figure)
    st.caption(
        "Share of right verdicts on CLAIRE, and Spearman’s ρ with people’s mean rating. Bars from "
        "different splits are not like for like: our design was chosen on dev, and has not been "
        "measured on test. Calibration and stacking are cross-validated by item."
    )
