"""A report's Plotly figures. Their colours work on light and on dark, and none is a verdict's.

They use only what `drawing` can also save as a file: scatter traces, lines, rectangles and
annotations, on numeric axes.
"""

from collections.abc import Collection
from html import escape
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from clozeplaus.items import Verdict
from clozeplaus.report.conditions import Conditions
from clozeplaus.report.figures import Report
from clozeplaus.report.tables import bounds, number, shortened

MAX_RATERS = 150
MAX_DOTS = 2_000
MAX_LABELLED_DOTS = 10
MAX_CONDITIONS = 12

_MODEL, _PERSON, _GREY = "#009E73", "#E69F00", "#888888"
_COLOURS = ("#9467BD", "#009E73", "#56B4E9", "#E69F00", "#999933", "#CC79A7")
_SYMBOLS = ("circle", "square", "diamond", "triangle-up")
_LEGEND = {"orientation": "h", "x": 1, "xanchor": "right", "y": 1, "yanchor": "bottom"}
# A model's leave-one-out mark sits this far below its interval, in rows.
_BELOW = 0.26


def agreement(
    report: Report, hidden: Collection[str] = (), *, named: bool = False, label_width: int = 30
) -> go.Figure:
    """Models, people and the noise ceiling. Only if `named` does it hold the raters' names."""
    shown = {
        name: one
        for name, one in report.agreement.estimates.items()
        if one.value is not None and name not in hidden
    }
    measured = report.leave_one_out
    labels = [report.people] * (measured.people is not None)
    rows = {name: row for row, name in enumerate(shown, len(labels))}
    labels += [_label(report.label(name), label_width) for name in shown]
    figure = go.Figure()
    _add_intervals(figure, [(one.low, one.high, rows[name]) for name, one in shown.items()], _MODEL)
    _add_dots(
        figure,
        [(one.value or 0, rows[name]) for name, one in shown.items()],
        [f"{_label(name)}: {bounds(one)}; n = {one.n:,}" for name, one in shown.items()],
        {"color": _MODEL, "size": 12},
        name="Against the mean rating"
        + ", 95% interval" * any(one.margin for one in shown.values()),
        texts=[number(one.value or 0) for one in shown.values()],
    )
    if measured.people is not None:
        _add_people(figure, report, rows, named)
    if (ceiling := report.ceiling.value) is not None:
        _add_box(figure, _GREY, 0.15, x0=ceiling, x1=1, y0=-1.1, y1=len(labels) - 0.4)
        text = f"noise ceiling {number(ceiling)}"
        figure.add_annotation(x=1, y=-0.85, text=text, showarrow=False, xanchor="right")
    lowest = min([0, *(x for trace in figure.data for x in trace.x if x is not None)])
    across = {"title": "Spearman’s correlation", "range": [lowest - 0.06, 1.04], "showgrid": True}
    down = _ticks(labels) | {"range": [len(labels) - 0.4, -1.1], "showgrid": True}
    return _laid_out(report, figure, 130 + 44 * len(labels), across, down, legend=True)


def conditions(
    found: Conditions, hidden: Collection[str] = (), *, label_width: int = 30
) -> go.Figure | None:
    """Each condition's mean, a row for people and one for each model; None for too many.

    A row runs over its own scale. That of a raw value is from the least to the most plausible one.
    """
    report, groups = found.report, found.groups
    if not 0 < len(groups) <= MAX_CONDITIONS:
        return None
    judges = [judge for judge in found.judges if judge.model not in hidden]
    figure, few = go.Figure(), len(groups) <= 3
    for at, group in enumerate(groups):
        spans, places, texts, hover = [], [], [], []
        for row, judge in enumerate(judges):
            if (one := group.means[judge.model]).value is None:
                continue
            y = row + 0.8 * ((at + 0.5) / len(groups) - 0.5)
            low, high = (None if end is None else judge.place(end) for end in (one.low, one.high))
            spans.append((low, high, y))
            places.append((judge.place(one.value), y))
            texts.append(judge.written(one.value))
            hover.append(f"{_label(group.name)}: {texts[-1]} ({bounds(one, judge.written)})")
        colour = _COLOURS[at % len(_COLOURS)]
        _add_intervals(figure, spans, colour)
        marker = {"color": colour, "size": 10, "symbol": _SYMBOLS[at % len(_SYMBOLS)]}
        _add_dots(figure, places, hover, marker, name=_label(group.name, 30), texts=texts * few)
    for row in range(0, len(judges), 2):
        _add_box(figure, _GREY, 0.08, x0=-0.04, x1=1.04, y0=row - 0.56, y1=row + 0.44)
    across = {
        "title": "Mean, 95% interval",
        "range": [-0.04, 1.04],
        "tickvals": [0.1, 0.9],
        "ticktext": ["worse", "better"],
        "showgrid": False,
    }
    down = _ticks([f"{_label(judge.name, label_width)} ({judge.scale})" for judge in judges])
    down |= {"range": [len(judges) - 0.5, -0.6], "showgrid": False}
    height = 130 + len(judges) * len(groups) * (30 if few else 16)
    return _laid_out(report, figure, height, across, down, legend=True)


def scatter(report: Report, model: str) -> go.Figure:
    """A dot a filler, up to MAX_DOTS of them. Many dots are spread a little sideways."""
    scores, scale = report.scores[model], report.scale
    rated = report.fillers.assign(score=scores.shown, mean=report.target)
    rated = rated.dropna(subset=["score", "mean"])
    rated = rated.sample(min(len(rated), MAX_DOTS), random_state=0).sort_index()
    few = len(rated) <= MAX_LABELLED_DOTS
    spread = 0 if few else np.random.default_rng(0).uniform(-0.07, 0.07, len(rated))
    hover = [
        f"{_label(report.items[item_id].filled(f'[{filler}]'), 90)}<br>"
        f"{_label(filler)}: rated {mean:.1f}, scored {score:.3g}"
        for item_id, filler, mean, score in rated[["item_id", "filler", "mean", "score"]].to_numpy()
    ]
    figure = go.Figure()
    figure.add_scatter(
        x=(rated["mean"] + (0 if report.z_scores else spread)).round(3).tolist(),
        y=rated["score"].tolist(),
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
    across: dict[str, Any] = {"title": "Mean z-score"}
    if not report.z_scores:
        across = {"title": f"Mean rating ({scale})", **_points(scale.points)}
    down = {"title": f"Raw value ({'lower' if scores.lower_is_better else 'higher'} is better)"}
    if scores.verdicts is not None:
        down = {"title": "Score (1–5)", **_points(range(1, 6))}
        if not report.z_scores:
            _add_line(figure, _GREY, x0=scale.low, y0=1, x1=scale.high, y1=5)
    return _laid_out(report, figure, 360, across, down)


def scatter_note(report: Report, model: str) -> str:
    fillers = report.agreement.estimates[model].n
    parts = ["A dot is a filler."]
    if report.scores[model].verdicts is not None and not report.z_scores:
        parts.append("On the dotted line, its score matches its mean rating.")
    if fillers > MAX_DOTS:
        parts.append(f"A random {MAX_DOTS:,} of the {fillers:,} are drawn.")
    if fillers > MAX_LABELLED_DOTS and not report.z_scores:
        parts.append("Dots are spread a little sideways.")
    return " ".join(parts)


def confusion(report: Report, model: str) -> go.Figure | None:
    """None for a model that gives no verdicts."""
    if (matrix := report.confusion(model)) is None:
        return None
    figure = go.Figure()
    for (y, x), count in np.ndenumerate(matrix):
        strength = 0.06 + 0.64 * count / max(matrix.max(), 1)
        _add_box(figure, _MODEL, strength, x0=x - 0.49, x1=x + 0.49, y0=y - 0.49, y1=y + 0.49)
        figure.add_annotation(x=x, y=y, text=f"{count:,}", showarrow=False, font={"size": 16})
    names = _ticks([verdict.capitalize() for verdict in Verdict]) | {"showgrid": False}
    across = names | {"title": "Model’s verdict", "range": [-0.5, 2.5]}
    down = names | {"title": "Raters’ verdict", "range": [2.5, -0.5], "tickangle": -90}
    return _laid_out(report, figure, 360, across, down)


def _add_people(figure: go.Figure, report: Report, rows: dict[str, int], named: bool) -> None:
    measured = report.leave_one_out
    people = measured.people or 0
    raters = sorted((one for one in measured.raters if one.own is not None), key=lambda one: -one.n)
    raters = raters[:MAX_RATERS]
    _add_dots(
        figure,
        [(one.own or 0, 0) for one in raters],
        [
            f"{_label(report.raters[one.rater]) if named else 'a rater'}: {number(one.own or 0)}; "
            f"n = {one.n:,}"
            for one in raters
        ],
        {"color": _PERSON, "size": 7, "opacity": 0.45 if len(raters) < 30 else 0.2},
    )
    diamond = {"color": _PERSON, "size": 13, "symbol": "diamond"}
    _add_dots(figure, [(people, 0)], ["average over raters"], diamond, texts=[number(people)])
    models = {name: one for name, one in measured.models.items() if name in rows}
    _add_dots(
        figure,
        [(one.model, rows[name] + _BELOW) for name, one in models.items()],
        [
            f"{_label(name)}, leaving one rater out: {number(one.model)}"
            for name, one in models.items()
        ],
        diamond | {"size": 9, "symbol": "diamond-open"},
        name="Leave one rater out",
    )
    _add_line(figure, _PERSON, x0=people, x1=people, y0=0, y1=len(rows) + 0.6)


def _add_dots(
    figure: go.Figure,
    places: list[tuple[float, float]],
    hover: list[str],
    marker: dict[str, Any],
    *,
    name: str = "",
    texts: list[str] | None = None,
) -> None:
    figure.add_scatter(
        x=[x for x, _ in places],
        y=[y for _, y in places],
        mode="markers+text" if texts else "markers",
        text=texts or None,
        textposition="top center",
        cliponaxis=False,
        marker=marker,
        hovertext=hover,
        hoverinfo="text",
        name=name,
        showlegend=bool(name),
    )


def _add_intervals(
    figure: go.Figure, spans: list[tuple[float | None, float | None, float]], colour: str
) -> None:
    """Each span is from, to and row."""
    figure.add_scatter(
        x=[x for low, high, _ in spans for x in (low, high, None)],
        y=[row for *_, row in spans for _ in range(3)],
        mode="lines",
        line={"color": colour, "width": 3},
        hoverinfo="skip",
        showlegend=False,
    )


def _add_line(figure: go.Figure, colour: str, **ends: float) -> None:
    line = {"color": colour, "dash": "dot", "width": 1.5}
    figure.add_shape(type="line", line=line, layer="below", **ends)


def _add_box(figure: go.Figure, colour: str, opacity: float, **corners: float) -> None:
    look = {"fillcolor": colour, "opacity": opacity, "line": {"width": 0}, "layer": "below"}
    figure.add_shape(type="rect", **look, **corners)


def _label(text: str, width: int = 60) -> str:
    """Users' text, kept from being read as Plotly's HTML tags."""
    return escape(shortened(text, width), quote=False)


def _label_places(rated: pd.DataFrame) -> list[str]:
    """Dots with the same mean rating take turns, so that their labels seldom overlap."""
    turns = rated.groupby("mean")["score"].rank(method="first", ascending=False).astype(int) - 1
    sides = np.where(rated["mean"] > rated["mean"].mean(), "left", "right")
    return [
        f"{('top', 'bottom')[turn % 2]} {side}" for turn, side in zip(turns, sides, strict=True)
    ]


def _ticks(labels: list[str]) -> dict[str, Any]:
    return {"tickvals": list(range(len(labels))), "ticktext": labels}


def _points(points: range) -> dict[str, Any]:
    return {"range": [points[0] - 0.4, points[-1] + 0.4], "tickvals": list(points)}


def _laid_out(
    report: Report,
    figure: go.Figure,
    height: int,
    across: dict[str, Any],
    down: dict[str, Any],
    *,
    legend: bool = False,
) -> go.Figure:
    if report.simulated:
        across = across | {"title": f"{across['title']} · simulated"}
    # Fixed ranges let a finger scroll the page where it would otherwise zoom the chart.
    axis = {"fixedrange": True, "automargin": True, "zeroline": False, "exponentformat": "e"}
    figure.update_layout(
        height=height,
        showlegend=legend,
        legend=_LEGEND | {"itemclick": False, "itemdoubleclick": False},
        margin={"l": 10, "r": 10, "t": 10, "b": 10},
        xaxis=axis | across,
        yaxis=axis | down,
    )
    return figure
