"""How our models stand: the figures that hold on this machine, beside others' published ones."""

from dataclasses import dataclass, replace
from textwrap import wrap
from typing import NamedTuple

import plotly.graph_objects as go
import streamlit as st

from clozeplaus import scoring
from clozeplaus.datasets import claire
from clozeplaus.datasets.rated import Rated
from clozeplaus.errors import ModelError
from clozeplaus.evaluation import measuring, paper
from clozeplaus.evaluation.measuring import Figures
from clozeplaus.evaluation.scoreboard import COMMONEST, Scoreboard
from clozeplaus.models import fitted, table
from clozeplaus.progress import Progress
from clozeplaus.results import ENSEMBLE
from clozeplaus.ui import style

_NEVER_RUN = "No figures ship for it: it has never been run on its real weights or service."

# Measured since the app started, by the versions of the models that took part.
_measured: dict[tuple[tuple[str, str], ...], Figures] = {}


@dataclass(frozen=True)
class CurrentFigures:
    """`board` is the shipped one without the figures of the models in `own`.

    `own` names the models fitted on this machine, and the default ensemble if one is its member.
    `dev` and `notes` are the board's, and add what has been measured on this machine.
    """

    board: Scoreboard
    own: tuple[str, ...]
    dev: dict[str, Figures]
    notes: dict[str, str]


def current_figures() -> CurrentFigures:
    shipped = Scoreboard.shipped()
    own = [name for name in fitted.names() if (fitted.own_folder() / f"{name}.json").exists()]
    notes = dict.fromkeys(shipped.not_run, _NEVER_RUN) | shipped.notes
    notes |= dict.fromkeys(own, "You fitted it yourself, so no shipped figures apply.")
    if changed := [name for name in table.lineup("default") if name in own]:
        own.append(ENSEMBLE)
        notes[ENSEMBLE] = f"You fitted {', '.join(changed)} yourself, so no shipped figures apply."
    results = {
        split: {name: one for name, one in models.items() if name not in own}
        for split, models in shipped.results.items()
    }
    not_run = {name: notes[name] for name in (*shipped.not_run, *own)}
    dev = dict(results["dev"])
    for name in filter(is_measurable, own):
        if found := _measured.get(_versions(name)):
            dev[name] = found
            notes[name] = "Your own fit, measured on this machine."
    board = replace(shipped, results=results, not_run=not_run)
    return CurrentFigures(board, tuple(own), dev, notes)


def is_measurable(name: str) -> bool:
    """On this page "ensemble" is the default line-up's, and only the one in force can be run."""
    return name != ENSEMBLE or table.lineup() == table.lineup("default")


def measure(name: str, progress: Progress) -> None:
    if not claire.has("dev"):
        claire.fetch(progress=progress)
    dev = Rated.of(claire.load("dev"))
    found, failures = measuring.evaluate([name], dev, progress=progress, on_dev=True)
    if name not in found:
        raise ModelError(
            " ".join(f"{one} could not answer. {why}" for one, why in failures.items())
        )
    _measured[_versions(name)] = found[name]


def _versions(name: str) -> tuple[tuple[str, str], ...]:
    loaded = fitted.load_each(scoring.members([name]))[0]
    return tuple((member, one.version) for member, one in loaded.items())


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
    ours, winner = paper.OURS_ON_TEST, paper.PUBLISHED[0]
    st.markdown(
        f"On the shared task’s test split, our default models give people’s verdict for "
        f"**{ours.accuracy:.1%}** of the fillers, with ρ **{ours.spearman:.3f}**. The task’s "
        f"winner has {winner.accuracy:.1%} and {winner.spearman:.3f}."
    )
    if ENSEMBLE not in figures.dev:
        style.notice(f"The default ensemble has changed here. {figures.notes[ENSEMBLE]}")
    chart, about = st.columns([3, 2], gap="large")
    with chart.container(key="test-split"):
        published = [_Bar(one.accuracy, one.spearman, one.system) for one in paper.PUBLISHED]
        _chart([*published, _Bar(ours.accuracy, ours.spearman, "Ours, as shipped")])
    about.caption(
        "The data is CLAIRE, from the **shared task** SemEval-2022 Task 7, “Identifying Plausible "
        "Clarifications of Implicit and Underspecified Phrases in Instructional Texts”. **The "
        "paper** is Hu, Chanumolu, Lin, Ayaz and Chi, “Evaluating NLP Systems On a Novel Cloze "
        "Task”. A bar is how often a model gives the same verdict as people, and ρ is Spearman’s "
        "correlation with their mean rating."
    )
    dev = st.expander("On the dev split, beside the paper", key="dev-split", on_change="rerun")
    if dev.open:
        with dev:
            _on_dev(figures)


def _on_dev(figures: CurrentFigures) -> None:
    measured = {label: figures.dev.get(name) for name, label in _DEV_LABELS.items()}
    _chart([_Bar(one.accuracy, one.spearman, label) for label, one in measured.items() if one])
    st.caption(
        "Do not set these beside figures from the test split: our design was chosen on dev, which "
        "favours it. Ours are cross-validated. The figures below are from dev too."
    )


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
