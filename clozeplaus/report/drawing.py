"""A chart from `charts` as an SVG or PDF file. Matplotlib draws it; Plotly would need a browser."""

import io
import threading
import warnings
from html import unescape
from typing import Any

import matplotlib
import numpy as np
import plotly.graph_objects as go
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

_PIXELS_AN_INCH = 100
_POINTS_A_PIXEL = 0.72
_STYLE: dict[Any, Any] = {
    "font.size": 9,
    "text.parse_math": False,  # users' text may hold dollar signs
    "svg.fonttype": "none",  # text stays text
    "svg.hashsalt": "clozeplaus",  # the same chart gives the same file
    "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
}
_UNDATED = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}
_MARKERS = {"circle": "o", "diamond": "D", "square": "s", "triangle-up": "^"}
_SIDES = {"left": (-5, "right"), "center": (0, "center"), "right": (5, "left")}

# Matplotlib's settings are shared by all threads.
_lock = threading.Lock()


def save(chart: go.Figure, kind: str, inches: float) -> bytes:
    """`kind` is "svg" or "pdf"; `inches` is the width."""
    layout, file = chart.layout, io.BytesIO()
    with _lock, matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        # An SVG's viewer uses its own fonts, so one that Matplotlib lacks does no harm there.
        if kind == "svg":
            warnings.filterwarnings("ignore", "Glyph .* missing from")
        figure = Figure((inches, layout.height / _PIXELS_AN_INCH), layout="constrained")
        axes = figure.subplots()
        for shape in layout.shapes:
            _shape(axes, shape)
        for trace in chart.data:
            _trace(axes, trace)
        for note in layout.annotations:
            axes.text(note.x, note.y, _text(note.text), ha=note.xanchor or "center", va="center")
        _axis(axes.xaxis, layout.xaxis)
        _axis(axes.yaxis, layout.yaxis)
        axes.set(xlim=layout.xaxis.range, ylim=layout.yaxis.range)
        if layout.showlegend:
            figure.legend(loc="outside upper center", ncols=2, frameon=False)
        figure.savefig(file, format=kind, metadata=_UNDATED[kind])
    return file.getvalue()


def _shape(axes: Axes, shape: Any) -> None:
    if shape.type == "line":
        axes.plot([shape.x0, shape.x1], [shape.y0, shape.y1], ":", color=shape.line.color, lw=1)
    else:
        corner, width, height = (shape.x0, shape.y0), shape.x1 - shape.x0, shape.y1 - shape.y0
        axes.add_patch(Rectangle(corner, width, height, fc=shape.fillcolor, alpha=shape.opacity))


def _trace(axes: Axes, trace: Any) -> None:
    x, y = (np.array(values, dtype=float) for values in (trace.x, trace.y))
    if trace.mode == "lines":
        axes.plot(x, y, color=trace.line.color, lw=trace.line.width * _POINTS_A_PIXEL)
        return
    marker, symbol = trace.marker, trace.marker.symbol or "circle"
    axes.plot(
        x,
        y,
        _MARKERS[symbol.removesuffix("-open")],
        color=marker.color,
        alpha=marker.opacity,
        markersize=marker.size * _POINTS_A_PIXEL * 0.8,
        fillstyle="none" if symbol.endswith("-open") else "full",
        label=trace.name if trace.showlegend else None,
    )
    for at, text in enumerate(trace.text or ()):
        place = (
            trace.textposition if isinstance(trace.textposition, str) else trace.textposition[at]
        )
        height, side = place.split()
        shift, alignment = _SIDES[side]
        offset = shift, 6 if height == "top" else -12
        axes.annotate(_text(text), (x[at], y[at]), offset, textcoords="offset points", ha=alignment)


def _axis(axis: Axis, given: Any) -> None:
    axis.set_label_text(_text(given.title.text or ""))
    if given.tickvals:
        labels = [_text(str(one)) for one in given.ticktext or given.tickvals]
        turned: dict[str, Any] = {"rotation": 90, "va": "center"} if given.tickangle else {}
        axis.set_ticks(given.tickvals, labels, **turned)
    if given.showgrid is not False:
        axis.grid(color="#e6e6e6", lw=0.6)


def _text(label: str) -> str:
    """Without control characters, which XML forbids."""
    return "".join(filter(str.isprintable, unescape(label)))
