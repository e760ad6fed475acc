"""What each model says: a table grouped by whether it counts in the verdict, and charts."""

from collections.abc import Mapping, Sequence
from html import escape
from itertools import cycle, pairwise

import plotly.graph_objects as go
import streamlit as st

from clozeplaus.evaluation import paper
from clozeplaus.items import IMPLAUSIBLE_UP_TO, PLAUSIBLE_FROM, Context, Item, Verdict
from clozeplaus.models import catalogue
from clozeplaus.results import ENSEMBLE, ModelScore, Result, format_answer, format_raw, format_score
from clozeplaus.ui import style
from clozeplaus.ui.score import scores

_COUNTED = "Makes the verdict"
_BASELINES = "The paper’s baselines, not counted"
_OTHERS = "Not counted"
_RANKING = "Ranks only, not counted"
_IN_PAPER = {row.model for rows in paper.TABLES.values() for row in rows}
_CONTEXTS = {
    Context.SENTENCE: "Sentence only",
    Context.NEIGHBOURS: "With its neighbours",
    Context.FULL: "With title and section",
}
# None of these is a verdict's colour, and each series has a shape of its own too.
_COLOURS = ("#009E73", "#CC79A7", "#C79A00", "#56B4E9", "#A0785A", "#8A8F98")
_SYMBOLS = ("circle", "square", "triangle-up", "cross", "triangle-down", "x", "star")
_LEADING = {"color": "#7B52D1", "symbol": "diamond", "size": 17}
_LABEL_LENGTH = 24


def draw(result: Result) -> None:
    groups = _groups(result)
    st.subheader("What each model says")
    st.html(_table(result, groups))
    st.caption(_about_groups(result, groups))
    if result.answered_by:
        with st.expander("The scores as a chart"):
            style.chart(_every_model(result, result.answered_by))
    with st.expander("Raw values, and what each model looks at"):
        formats = {"raw": st.column_config.NumberColumn(format="%.3g")}
        formats["score"] = st.column_config.NumberColumn(format="%.2f")
        st.dataframe(result.to_frame(), hide_index=True, column_config=formats)
        names = [name for group in groups.values() for name in group]
        about = (f"<b>{escape(one)}</b>: {escape(catalogue.entry(one).about)}" for one in names)
        st.html("".join(f"<p>{line}</p>" for line in about))


def by_context(item: Item, result: Result) -> None:
    possible = bool(result.weights) and item != item.within(Context.SENTENCE)
    wanted = st.toggle(
        "Show how much the context mattered",
        disabled=not possible,
        help=None if possible else "This needs a title or neighbouring text, and a 1–5 score.",
        key="score.by_context",
    )
    with st.container():
        if wanted and possible:
            results = {label: scores.of(item.within(amount)) for amount, label in _CONTEXTS.items()}
            style.chart(_with_each_context(results))


def _groups(result: Result) -> dict[str, list[str]]:
    groups: dict[str, list[str]] = {_COUNTED: [], _BASELINES: [], _OTHERS: [], _RANKING: []}
    for name, one in result.fillers[0].models.items():
        if result.weights.get(name):
            groups[_COUNTED].append(name)
        elif one.score is None:
            groups[_RANKING].append(name)
        elif name != ENSEMBLE:
            groups[_BASELINES if name in _IN_PAPER else _OTHERS].append(name)
    return {label: names for label, names in groups.items() if names}


def _about_groups(result: Result, groups: dict[str, list[str]]) -> str:
    """Markdown, so it holds no model's name: people can choose those."""
    said = {
        _COUNTED: _from_shares_to_score(result),
        _BASELINES: "The baselines are simpler methods from the paper that this tool grew from. "
        "They go by how common the words are, so they often reject a good filler.",
        _OTHERS: "A model that adds nothing to the blend is not counted.",
        _RANKING: "A model with no 1–5 scale gives a rank, with its raw value in brackets"
        + (" (for surprisal, lower is better)." if result.lower_is_better else "."),
    }
    return " ".join(said[label] for label in groups)


def _from_shares_to_score(result: Result) -> str:
    if result.answered_by != ENSEMBLE:
        return "One model makes the verdict, so the cards show its own scores."
    best = result.ranked()[0].models[ENSEMBLE]
    return (
        f"For the first card, the shares give an average of {best.raw:.1f}. That is rescaled to "
        f"{format_answer(best)}, so that each verdict comes as often as people give it."
    )


def _table(result: Result, groups: dict[str, list[str]]) -> str:
    names = [name for group in groups.values() for name in group]
    labels = "".join(
        f'<th scope="colgroup" colspan="{len(group)}">{label}</th>'
        for label, group in groups.items()
    )
    headings = "".join(_heading(name, result.weights.get(name, 0)) for name in names)
    rows = "".join(
        f'<tr><th scope="row">{escape(filler.text)}</th>'
        + "".join(_cell(filler.models[name], bool(result.weights.get(name))) for name in names)
        + "</tr>"
        for filler in result.ranked()
    )
    return (
        '<div class="cp-scroll"><table class="cp-table cp-models">'
        f"<tr><td></td>{labels}</tr><tr><td></td>{headings}</tr>{rows}</table></div>"
    )


def _heading(name: str, weight: float) -> str:
    share = f"<br><b>{weight:.0%}</b>{' (a baseline)' * (name in _IN_PAPER)}" if weight else ""
    return f'<th scope="col">{escape(name)}{share}</th>'


def _cell(one: ModelScore, counted: bool) -> str:
    if one.score is not None:
        return style.score_cell(one.score, strong=counted)
    return f"<td>{format_answer(one)}</td>"


def _every_model(result: Result, leading: str) -> go.Figure:
    ranked = result.ranked()
    series = {
        name: [filler.models[name] for filler in ranked]
        for name, one in ranked[0].models.items()
        if one.score is not None and (name != ENSEMBLE or name == leading)
    }
    return _dots([filler.text for filler in ranked], series, leading)


def _with_each_context(results: Mapping[str, Result]) -> go.Figure:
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
    for name, answers in series.items():
        marker, offset = _LEADING, 0.0
        if name != leading:
            colour, symbol = next(looks)
            marker = {"color": colour, "symbol": symbol, "size": 9}
            offset = 0.7 * ((others.index(name) + 0.5) / len(others) - 0.5)
        figure.add_scatter(
            x=[one.score for one in answers],
            y=[row + offset for row in range(len(fillers))],
            name=name,
            mode="markers",
            marker=marker,
            hoverinfo="text",
            hovertext=[_hover(text, name, one) for text, one in zip(fillers, answers, strict=True)],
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
