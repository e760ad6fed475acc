"""Scores as dots on the 1-5 scale, over the three verdict bands."""

from collections.abc import Mapping, Sequence
from itertools import cycle, pairwise

import plotly.graph_objects as go

from clozeplaus.items import IMPLAUSIBLE_UP_TO, PLAUSIBLE_FROM, Verdict
from clozeplaus.results import ENSEMBLE, ModelScore, Result, format_raw, format_score
from clozeplaus.ui import style

# None of these is a verdict's colour, and each series has a shape of its own too.
_COLOURS = ("#009E73", "#CC79A7", "#C79A00", "#56B4E9", "#A0785A", "#8A8F98")
_SYMBOLS = ("circle", "square", "triangle-up", "cross", "triangle-down", "x", "star")
_LEADING = {"color": "#7B52D1", "symbol": "diamond", "size": 17}
_LABEL_LENGTH = 24


def every_model(result: Result) -> go.Figure:
    ranked = result.ranked()
    scored = [name for name, one in ranked[0].models.items() if one.score is not None]
    series = {name: [filler.models[name] for filler in ranked] for name in scored}
    return _dots([filler.text for filler in ranked], series, ENSEMBLE)


def by_context(results: Mapping[str, Result]) -> go.Figure:
    """The ensemble with each amount of context; the last is the fullest."""
    fullest = list(results)[-1]
    texts = [filler.text for filler in results[fullest].ranked()]
    series = {}
    for label, result in results.items():
        by_text = {filler.text: filler.models[ENSEMBLE] for filler in result.fillers}
        series[label] = [by_text[text] for text in texts]
    return _dots(texts, series, fullest)


def _dots(
    fillers: Sequence[str], series: Mapping[str, Sequence[ModelScore]], leading: str
) -> go.Figure:
    figure = go.Figure()
    others = [name for name in series if name != leading]
    looks = zip(cycle(_COLOURS), cycle(_SYMBOLS))
    for name, scores in series.items():
        marker, offset = _LEADING, 0.0
        if name != leading:
            colour, symbol = next(looks)
            marker = {"color": colour, "symbol": symbol, "size": 9}
            offset = 0.7 * ((others.index(name) + 0.5) / len(others) - 0.5)
        figure.add_scatter(
            x=[one.score for one in scores],
            y=[row + offset for row in range(len(fillers))],
            name=name,
            mode="markers",
            marker=marker,
            hoverinfo="text",
            hovertext=[_hover(text, name, one) for text, one in zip(fillers, scores, strict=True)],
        )
    borders = pairwise([0.85, IMPLAUSIBLE_UP_TO, PLAUSIBLE_FROM, 5.15])
    for verdict, (low, high) in zip(Verdict, borders, strict=True):
        tint = style.COLOURS[verdict]
        figure.add_vrect(low, high, fillcolor=tint, opacity=0.11, line_width=0, layer="below")
        figure.add_annotation(
            x=(low + high) / 2,
            y=1,
            yref="paper",
            yanchor="bottom",
            showarrow=False,
            text=f"{style.SIGNS[verdict]} {verdict.lower()}",
        )
    labels = [
        text if len(text) <= _LABEL_LENGTH else f"{text[:_LABEL_LENGTH]}…" for text in fillers
    ]
    figure.update_xaxes(range=[0.85, 5.15], tickvals=[1, 2, 3, 4, 5], fixedrange=True)
    figure.update_yaxes(
        range=[len(fillers) - 0.5, -0.5],
        tickvals=list(range(len(fillers))),
        ticktext=[style.chart_label(label) for label in labels],
        showgrid=False,
        zeroline=False,
        fixedrange=True,
        minor={"tick0": 0.5, "dtick": 1, "showgrid": True, "gridcolor": "rgba(128,128,128,.3)"},
    )
    figure.update_layout(
        height=130 + 52 * len(fillers),
        margin={"l": 0, "r": 0, "t": 24, "b": 0},
        legend={"orientation": "h", "yref": "container", "y": 0, "yanchor": "bottom"},
    )
    return figure


def _hover(filler: str, model: str, one: ModelScore) -> str:
    score = "no score" if one.score is None else f"{format_score(one.score)}, {one.verdict}"
    return f"{style.chart_label(filler)}<br>{model}: {score}<br>raw value {format_raw(one.raw)}"
