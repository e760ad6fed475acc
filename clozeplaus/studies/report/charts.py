"""A report's Plotly figures. Their colours work on light and on dark, and none is a verdict's."""

from html import escape
from typing import Any

import numpy as np
import plotly.graph_objects as go

from clozeplaus.analysis.agreement import Agreement
from clozeplaus.items import Verdict
from clozeplaus.studies.report.figures import RATERS, Report
from clozeplaus.studies.report.wording import MAX_DOTS, MAX_LABELLED_DOTS, bounds, number

CONFIG = {"displayModeBar": False, "responsive": True}
MAX_SEATS = 150

_MODEL, _PEOPLE, _FAINT = "#009E73", "#E69F00", "rgba(128,128,128,.55)"


def correlations(compared: Agreement, target: str) -> go.Figure:
    """Each party's correlation with `target`, and its interval."""
    shown = {name: one for name, one in compared.estimates.items() if one.value is not None}
    figure = go.Figure()
    for name, one in shown.items():
        colour = _PEOPLE if name == RATERS else _MODEL
        if one.low is not None:
            line = {"color": colour, "width": 3}
            figure.add_scatter(
                x=[one.low, one.high], y=[name] * 2, mode="lines", line=line, hoverinfo="skip"
            )
        _add_mark(figure, name, one.value or 0, colour, f"n = {one.n:,}; {bounds(one)}")
    lowest = min((min(one.value or 0, one.low or 0) for one in shown.values()), default=0)
    return _by_row(figure, list(shown), lowest, f"Spearman with {target}")


def yardstick(report: Report, *, named: bool) -> go.Figure:
    """People and models in the same seats. Only if `named` does it hold the raters' names."""
    measured = report.yardstick
    seats = [seat for seat in measured.seats if seat.own is not None]
    seats = sorted(seats, key=lambda seat: -seat.n)[:MAX_SEATS]
    labels = [
        (f"{_label(report.raters[seat.rater])}: " if named else "") + f"n = {seat.n:,}"
        for seat in seats
    ]
    people = "People"
    dots = {people: [seat.own or 0 for seat in seats]}
    dots |= {name: [seat.models[name] for seat in seats] for name in measured.models}
    means = {people: measured.people or 0, **measured.models}
    figure = go.Figure()
    for name, values in dots.items():
        colour = _PEOPLE if name == people else _MODEL
        figure.add_scatter(
            x=values,
            y=[name] * len(values),
            mode="markers",
            marker={"color": colour, "size": 8, "opacity": 0.4 if len(values) < 30 else 0.15},
            hovertext=[f"{number(x)} ({label})" for x, label in zip(values, labels, strict=True)],
            hoverinfo="text",
        )
        _add_mark(figure, name, means[name], colour, "average over the seats", "diamond")
    _add_line(figure, x0=means[people], x1=means[people], y0=0, y1=1, yref="paper")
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
        textposition="top center",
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


def _add_mark(
    figure: go.Figure, row: str, value: float, colour: str, hover: str, symbol: str = "circle"
) -> None:
    figure.add_scatter(
        x=[value],
        y=[row],
        mode="markers+text",
        text=[number(value)],
        textposition="top center",
        cliponaxis=False,
        marker={"color": colour, "size": 13, "symbol": symbol},
        hovertext=[hover],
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
