"""Our models beside the paper's best on dev, and beside the shared task's systems on test."""

from textwrap import wrap
from typing import NamedTuple

import plotly.graph_objects as go
import streamlit as st

from clozeplaus.evaluation import paper
from clozeplaus.evaluation.scoreboard import COMMONEST
from clozeplaus.results import ENSEMBLE
from clozeplaus.ui import style
from clozeplaus.ui.models.figures import CurrentFigures

_OUR_COLOUR, _OTHERS_COLOUR = "#7B52D1", "#6B7280"
_DEV_LABELS = {
    ENSEMBLE: "Ours: the default ensemble",
    "tuned-base": "Ours: tuned-base, the light model",
    paper.BEST.model: "The paper’s best, as we rebuilt it",
    COMMONEST: "Always the commonest verdict",
}


class _Bar(NamedTuple):
    accuracy: float
    spearman: float | None
    label: str


def draw(figures: CurrentFigures) -> None:
    _answer(figures)
    st.caption(
        "The data is CLAIRE, from the **shared task** SemEval-2022 Task 7, “Identifying Plausible "
        "Clarifications of Implicit and Underspecified Phrases in Instructional Texts”. **The "
        "paper** is Hu, Chanumolu, Lin, Ayaz and Chi, “Evaluating NLP Systems On a Novel Cloze "
        "Task”. A bar is how often a model gives the same verdict as people, and ρ is Spearman’s "
        "correlation with their mean rating. The two splits cannot be compared."
    )
    dev, test = st.columns(2, gap="large")
    with dev.container(key="dev-split"):
        st.markdown("**On the dev split**")
        measured = {label: figures.dev.get(name) for name, label in _DEV_LABELS.items()}
        _chart([_Bar(one.accuracy, one.spearman, label) for label, one in measured.items() if one])
        st.caption(
            "Our design was chosen on dev, which favours it. Calibration and stacking are "
            "cross-validated by item."
        )
    with test.container(key="test-split"):
        st.markdown("**On the test split, against the shared task’s systems**")
        ours, winner = paper.OURS_ON_TEST, paper.PUBLISHED[0]
        published = [_Bar(one.accuracy, one.spearman, one.system) for one in paper.PUBLISHED]
        _chart([*published, _Bar(ours.accuracy, ours.spearman, "Ours: earlier weights")])
        st.caption(
            f"The earlier weights, {ours.system}, reached {ours.accuracy:.1%} and "
            f"{ours.spearman:.3f}, and the winner {winner.accuracy:.1%} and {winner.spearman:.3f}. "
            "No later weights have been measured on test."
        )


def _answer(figures: CurrentFigures) -> None:
    ours, theirs = figures.dev.get(ENSEMBLE), figures.dev.get(paper.BEST.model)
    if ours is None:
        style.notice(f"The default ensemble has changed. {figures.notes[ENSEMBLE]}")
        return
    beside = f", against **{theirs.accuracy:.0%}** for the paper’s best system" if theirs else ""
    answer = (
        f"Our default models agree with people’s verdict on **{ours.accuracy:.0%}** of the fillers "
        f"in the dev split{beside}."
    )
    if near := ours.common_sense.get("near-misses"):
        answer += (
            " On our model-labelled near misses, such as a wrong unit or tool, they accept "
            f"**{near.right_plausible:.0%}** of the right fillers and "
            f"**{near.wrong_plausible:.0%}** of the wrong ones."
        )
    st.markdown(answer)


def _chart(bars: list[_Bar]) -> None:
    bars = sorted(bars, key=lambda bar: bar.accuracy)
    figure = go.Figure(
        go.Bar(
            y=["<br>".join(wrap(bar.label, 22)) for bar in bars],
            x=[bar.accuracy for bar in bars],
            text=[
                f"{bar.accuracy:.1%}" + (f" · ρ {bar.spearman:.2f}" if bar.spearman else "")
                for bar in bars
            ],
            marker_color=[
                _OUR_COLOUR if bar.label.startswith("Ours") else _OTHERS_COLOUR for bar in bars
            ],
            orientation="h",
            hoverinfo="skip",
            insidetextfont={"color": "white"},
        )
    )
    figure.update_xaxes(range=[0, 0.8], visible=False, fixedrange=True)
    figure.update_yaxes(fixedrange=True)
    style.chart(figure.update_layout(height=210, margin={"l": 0, "r": 0, "t": 0, "b": 0}))
