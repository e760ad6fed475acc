"""Each model's scores, grouped by whether it counts in the verdict."""

from html import escape

import streamlit as st

from clozeplaus.evaluation import paper
from clozeplaus.models import catalogue
from clozeplaus.results import ENSEMBLE, ModelScore, Result, format_answer
from clozeplaus.ui import style
from clozeplaus.ui.score import charts

_COUNTED = "Makes the verdict"
_BASELINES = "The paper’s baselines, not counted"
_OTHERS = "Not counted"
_RANKING = "Ranks only, not counted"
_IN_PAPER = {row.model for rows in paper.TABLES.values() for row in rows}


def draw(result: Result) -> None:
    groups = _groups(result)
    st.subheader("What each model says")
    st.html(_table(result, groups))
    st.caption(_about_groups(result, groups))
    if result.weights:
        with st.expander("The scores as a chart"):
            style.chart(charts.every_model(result))
    with st.expander("Raw values, and what each model looks at"):
        formats = {"raw": st.column_config.NumberColumn(format="%.3g")}
        formats["score"] = st.column_config.NumberColumn(format="%.2f")
        st.dataframe(result.to_frame(), hide_index=True, column_config=formats)
        names = [name for group in groups.values() for name in group]
        about = (f"<b>{escape(one)}</b>: {escape(catalogue.entry(one).about)}" for one in names)
        st.html("".join(f"<p>{line}</p>" for line in about))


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
        _COUNTED: "The verdict blends the models that agree best with people’s ratings, in the "
        "shares shown.",
        _BASELINES: "The baselines are simpler methods from the paper that this tool grew from. "
        "They go by how common the words are, so they often reject a good filler.",
        _OTHERS: "A model that adds nothing to the blend is not counted.",
        _RANKING: "A model with no 1–5 scale gives a rank, with its raw value in brackets"
        + (" (for surprisal, lower is better)." if result.lower_is_better else "."),
    }
    return " ".join(said[label] for label in groups)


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
