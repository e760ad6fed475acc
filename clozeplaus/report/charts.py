"""A report's Plotly figures. Their colours work on light and on dark, and none is a verdict's."""

from html import escape
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from clozeplaus.items import Verdict
from clozeplaus.report.figures import Report
from clozeplaus.report.wording import MAX_DOTS, MAX_LABELLED_DOTS, bounds, number

MAX_SEATS = 150

_PEOPLE = "people"
_MODEL, _PERSON, _FAINT = "#009E73", "#E69F00", "rgba(128,128,128,.55)"


def correlations(report: Report) -> go.Figure:
    """Each model's correlation with the mean rating, and its interval."""
    shown = {name: one for name, one in report.agreement.estimates.items() if one.value is not None}
    figure = go.Figure()
    figure.add_scatter(
        x=[x for one in shown.values() for x in (one.low, one.high, None)],
        y=[name for name in shown for _ in range(3)],
        mode="lines",
        line={"color": _MODEL, "width": 3},
        hoverinfo="skip",
    )
    hover = [f"n = {one.n:,}; {bounds(one)}" for one in shown.values()]
    _add_marks(figure, {name: one.value or 0 for name, one in shown.items()}, hover, "circle")
    lowest = min(min(one.value or 0, one.low or 0) for one in shown.values())
    return _by_row(figure, list(shown), lowest, "Spearman with the mean rating")


def yardstick(report: Report, *, named: bool) -> go.Figure:
    """People and models in the same seats. Only if `named` does it hold the raters' names."""
    measured = report.yardstick
    seats = [seat for seat in measured.seats if seat.own is not None]
    seats = sorted(seats, key=lambda seat: -seat.n)[:MAX_SEATS]
    labels = [
        (f"{_label(report.raters[seat.rater])}: " if named else "") + f"n = {seat.n:,}"
        for seat in seats
    ]
    dots = {_PEOPLE: [seat.own or 0 for seat in seats]}
    dots |= {name: [seat.models[name] for seat in seats] for name in measured.models}
    means = {_PEOPLE: measured.people or 0, **measured.models}
    figure = go.Figure()
    for name, values in dots.items():
        figure.add_scatter(
            x=values,
            y=[name] * len(values),
            mode="markers",
            marker={
                "color": _colour(name),
                "size": 8,
                "opacity": 0.4 if len(values) < 30 else 0.15,
            },
            hovertext=[f"{number(x)} ({label})" for x, label in zip(values, labels, strict=True)],
            hoverinfo="text",
        )
    _add_marks(figure, means, ["average over the seats"] * len(means), "diamond")
    _add_line(figure, x0=means[_PEOPLE], x1=means[_PEOPLE], y0=0, y1=1, yref="paper")
    order = sorted(means, key=lambda name: -means[name])
    lowest = min(min(values) for values in dots.values())
    return _by_row(figure, order, lowest, "Spearman with the other raters’ mean")


def scatter(report: Report, model: str) -> go.Figure:
    """A dot a filler, up to MAX_DOTS of them. Many dots are spread a little sideways."""
    rated = report.rated.assign(score=report.scores[model][report.rated.index])
    rated = rated.dropna(subset="score")
    rated = rated.sample(min(len(rated), MAX_DOTS), random_state=0).sort_index()
    few = len(rated) <= MAX_LABELLED_DOTS
    spread = 0 if few else np.random.default_rng(0).uniform(-0.07, 0.07, len(rated))
    hover = [
        f"{_label(report.items[item_id].filled(f'[{filler}]'), 90)}<br>"
        f"{_label(filler)}: people {mean:.1f}, model {score:.1f}"
        for item_id, filler, mean, score in rated[["item_id", "filler", "mean", "score"]].to_numpy()
    ]
    figure = go.Figure()
    figure.add_scatter(
        x=(rated["mean"] + spread).round(3).tolist(),
        y=rated["score"].round(3).tolist(),
        mode="markers+text" if few else "markers",
        text=[_label(filler, 24) for filler in rated["filler"]] if few else None,
        textposition=_label_places(rated) if few else None,
        cliponaxis=False,
        marker={
            "color": _MODEL,
            "size": 10 if few else 6,
            "opacity": max(0.25, 0.99 ** len(rated)),
        },
        hovertext=hover,
        hoverinfo="text",
    )
    _add_line(figure, x0=1, y0=1, x1=5, y1=5)
    scale = {"range": [0.6, 5.4], "tickvals": [1, 2, 3, 4, 5]}
    return _laid_out(figure, 360, {"title": "Mean rating", **scale}, {"title": "Score", **scale})


def confusion(report: Report, model: str) -> go.Figure:
    matrix = report.confusions[model]
    names = [verdict.capitalize() for verdict in Verdict]
    figure = go.Figure()
    figure.add_heatmap(
        z=matrix.tolist(),
        x=names,
        y=names,
        zmin=0,
        colorscale=[[0, "rgba(0,158,115,.06)"], [1, "rgba(0,158,115,.7)"]],
        showscale=False,
        xgap=3,
        ygap=3,
        hovertemplate="People: %{y}<br>Model: %{x}<br>Fillers: %{z:,}<extra></extra>",
    )
    # A heat map's own labels pick black or white by the cell's colour, ignoring its transparency.
    counts = [
        {"x": x, "y": y, "text": f"{count:,}", "showarrow": False, "font": {"size": 16}}
        for (y, x), count in np.ndenumerate(matrix)
    ]
    figure.update_layout(annotations=counts)
    across = {"title": "Model’s verdict", "showgrid": False}
    down = {"title": "People’s verdict", "showgrid": False, "tickangle": -90}
    return _laid_out(figure, 360, across, down | {"autorange": "reversed"})


def _label(text: str, width: int = 60) -> str:
    """Users' text, kept from being read as Plotly's HTML tags."""
    line = " ".join(text.split())
    return escape(line if len(line) <= width else line[: width - 1] + "…", quote=False)


def _label_places(rated: pd.DataFrame) -> list[str]:
    """Dots with the same mean rating take turns, so that their labels seldom overlap."""
    turns = rated.groupby("mean")["score"].rank(method="first", ascending=False).astype(int) - 1
    sides = np.where(rated["mean"] > 3, "left", "right")
    return [
        f"{('top', 'bottom')[turn % 2]} {side}" for turn, side in zip(turns, sides, strict=True)
    ]


def _colour(row: str) -> str:
    return _PERSON if row == _PEOPLE else _MODEL


def _add_marks(figure: go.Figure, values: dict[str, float], hover: list[str], symbol: str) -> None:
    figure.add_scatter(
        x=list(values.values()),
        y=list(values),
        mode="markers+text",
        text=[number(value) for value in values.values()],
        textposition="top center",
        cliponaxis=False,
        marker={"color": [_colour(row) for row in values], "size": 13, "symbol": symbol},
        hovertext=hover,
        hoverinfo="text",
    )


def _add_line(figure: go.Figure, **ends: Any) -> None:
    figure.add_shape(type="line", line={"color": _FAINT, "dash": "dot"}, layer="below", **ends)


def _by_row(figure: go.Figure, rows: list[str], lowest: float, title: str) -> go.Figure:
    across = {"title": title, "range": [min(lowest, 0) - 0.06, 1.06], "showgrid": True}
    down = {
        "type": "category",
        "categoryorder": "array",
        "categoryarray": rows,
        "range": [len(rows) - 0.5, -0.8],
    }
    return _laid_out(figure, 80 + 44 * len(rows), across, down)


def _laid_out(
    figure: go.Figure, height: int, across: dict[str, Any], down: dict[str, Any]
) -> go.Figure:
    # Fixed ranges let a finger scroll the page where it would otherwise zoom the chart.
    axis = {"fixedrange": True, "automargin": True, "zeroline": False}
    figure.update_layout(
        height=height,
        showlegend=False,
        margin={"l": 10, "r": 10, "t": 10, "b": 10},
        xaxis=axis | across,
        yaxis=axis | down,
    )
    return figure
