"""The answer to a request: ranked fillers, the models' picture and the alternatives."""

from html import escape

import streamlit as st

from clozeplaus import scoring
from clozeplaus.items import MAX_FILLERS, Context, Item, Verdict
from clozeplaus.models import catalogue
from clozeplaus.results import ENSEMBLE, FillerResult, Result, format_score
from clozeplaus.ui import style
from clozeplaus.ui.score import charts, form
from clozeplaus.ui.score.form import Request
from clozeplaus.ui.waiting import progress_bar

_CONTEXTS = {
    Context.SENTENCE: "Sentence only",
    Context.NEIGHBOURS: "With its neighbours",
    Context.FULL: "With title and section",
}
_SHOWN = 160
_CSS = """<style>
.cp-row{display:flex;flex-wrap:wrap;gap:.2rem 1rem;align-items:center;padding:.5rem .8rem;
margin-bottom:.4rem;border-radius:.5rem;background:#8881;border-left:5px solid var(--tint)}
.cp-text{flex:1 1 15rem}.cp-score{font-size:1.4rem;font-weight:700}
.cp-verdict{width:9.5rem;font-size:.8rem;font-weight:600;white-space:nowrap}
.cp-verdict small{font-weight:400;opacity:.75;float:right;font-size:inherit}
.cp-odds{display:flex;gap:1px;height:6px;margin-top:2px;border-radius:3px;overflow:hidden}
.cp-headline{margin:0 0 .5rem;overflow-wrap:anywhere}
.cp-context{font-size:.9rem;opacity:.8;margin-bottom:.7rem;overflow-wrap:anywhere}
</style>"""


def scored(request: Request, context: Context = Context.FULL) -> Result:
    """Kept until the form is sent again, so that no other widget causes scoring."""
    kept: dict[Item, Result] = st.session_state.setdefault("score.results", {})
    item = request.item.within(context)
    # The bar keeps its place on every run, or all that follows would shift and show twice.
    with progress_bar() as progress:
        if item not in kept:
            [kept[item]] = scoring.score_items([item], request.models, progress=progress)
    return kept[item]


def ranking(item: Item, result: Result) -> None:
    ranked = result.ranked()
    fitting = sum(filler.verdict is Verdict.PLAUSIBLE for filler in ranked)
    if len(ranked) == 1:
        headline = f"“{ranked[0].text}” is {ranked[0].verdict.lower()} here."
    elif fitting:
        count = f"{fitting} of {len(ranked)} {'is' if fitting == 1 else 'are'} plausible"
        headline = f"“{ranked[0].text}” fits best; {count}."
    else:
        headline = f"None is plausible; “{ranked[0].text}” comes closest."
    rows = "".join(_row(item, filler) for filler in ranked)
    st.html(f'{_CSS}<h3 class="cp-headline">{escape(headline)}</h3>{_context(item)}{rows}')
    st.caption(
        "The ensemble's score, from 1 to 5. The bar shows how likely people's verdict is to be "
        "implausible, neutral or plausible; the percentage is for the verdict given."
    )
    with st.container():
        for warning in result.warnings():
            style.notice(warning, "warning")


def _context(item: Item) -> str:
    """What the models read besides the sentence, cut to a few lines."""
    heading = " › ".join(text[:_SHOWN] for text in (item.title, item.section) if text)
    before = "…" * (len(item.previous) > _SHOWN) + item.previous[-_SHOWN:]
    after = item.following[:_SHOWN] + "…" * (len(item.following) > _SHOWN)
    lines = [f"<b>{escape(heading)}</b>"] if heading else []
    if before or after:
        lines.append(escape(f"{before} {item.filled('___')} {after}"))
    return f'<div class="cp-context">{"<br>".join(lines)}</div>' if lines else ""


def _row(item: Item, filler: FillerResult) -> str:
    odds = filler.probabilities
    spoken = ", ".join(f"{verdict.lower()} {odds[verdict]:.0%}" for verdict in Verdict)
    bar = "".join(
        f'<span style="width:{odds[one]:.1%};background:{style.COLOURS[one]}"></span>'
        for one in Verdict
    )
    return (
        f'<div class="cp-row" style="--tint:{style.COLOURS[filler.verdict]}">'
        f'<div class="cp-text">{style.sentence_html(item, filler.text)}</div>'
        f'<div class="cp-verdict" title="{spoken}">{style.SIGNS[filler.verdict]} {filler.verdict}'
        f"<small>{odds[filler.verdict]:.0%}</small>"
        f'<div class="cp-odds" role="img" aria-label="{spoken}">{bar}</div></div>'
        f'<div class="cp-score">{format_score(filler.score)}</div></div>'
    )


def models(request: Request, result: Result) -> None:
    st.subheader("What each model says")
    style.chart(charts.every_model(result))
    counted = [f"{name} {weight:.0%}" for name, weight in result.weights.items() if weight]
    rest = " The others add nothing to those." if len(counted) < len(result.weights) else ""
    st.caption(f"The ensemble counts {', '.join(counted)}.{rest}")
    with st.expander("Raw values and probabilities"):
        formats = {"raw": st.column_config.NumberColumn(format="%.3g")}
        st.dataframe(result.to_frame().round({"score": 2}), hide_index=True, column_config=formats)
        odds = [
            {"filler": one.text} | {name.value: f"{p:.0%}" for name, p in one.probabilities.items()}
            for one in result.fillers
        ]
        st.dataframe(odds, hide_index=True)
    with st.expander("What each model looks at"):
        about = {name: catalogue.entry(name).about for name in result.versions if name != ENSEMBLE}
        st.html("".join(f"<p><b>{name}</b>: {escape(text)}</p>" for name, text in about.items()))
    has_context = request.item != request.item.within(Context.SENTENCE)
    hint = None if has_context else "Add a title or neighbouring text first."
    wanted = st.toggle(
        "Show how much the context mattered",
        disabled=not has_context,
        help=hint,
        key="score.by_context",
    )
    if wanted and has_context:
        by_context = {label: scored(request, context) for context, label in _CONTEXTS.items()}
        style.chart(charts.by_context(by_context))


def alternatives(item: Item, result: Result) -> None:
    st.subheader("What the language model would write")
    if not result.alternatives:
        st.caption("None of the models that answered is a masked language model.")
        return
    given = {filler.lower() for filler in item.fillers}
    with st.container(horizontal=True):
        for one in result.alternatives:
            share = f"{one.probability:.0%}" if one.probability >= 0.01 else "<1%"
            # An alternative is letters and digits only, so Markdown leaves it alone.
            st.button(
                f"**{one.text}** {share}",
                icon=":material/check:" if one.text.lower() in given else ":material/add:",
                disabled=one.text.lower() in given or len(item.fillers) >= MAX_FILLERS,
                key=f"score.add.{one.text}",
                on_click=form.add_filler,
                args=(one.text,),
            )
    st.caption("Its five likeliest single words. Click one to add it as a filler.")
