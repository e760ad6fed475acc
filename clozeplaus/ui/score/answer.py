"""The answer for a text with a blank: the ranked cards first, then the detail."""

from collections.abc import Sequence

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from clozeplaus.items import MAX_FILLERS, Context, Item, fillers_hint, join_fillers
from clozeplaus.preparation import touching_note
from clozeplaus.results import Result
from clozeplaus.text.blanks import fill_in
from clozeplaus.ui import style
from clozeplaus.ui.score import (
    cards,
    charts,
    components,
    headline,
    members,
    pinned,
    rating,
    scores,
    state,
    to_study,
    why,
)
from clozeplaus.ui.score.request import Request

_CONTEXTS = {
    Context.SENTENCE: "Sentence only",
    Context.NEIGHBOURS: "With its neighbours",
    Context.FULL: "With title and section",
}


def draw(request: Request, top: DeltaGenerator) -> None:
    with top:
        fillers: Sequence[str] = request.fillers
        if request.needs_suggestions:
            fillers = scores.with_suggestions(request.wording, fillers)
        item = request.wording.item(fillers)
        result = scores.of(item)
        style.headline(headline.of(result, request.original))
    _notes(request, result)
    with st.container():
        if request.pinned:
            pinned.draw(request.pinned, request.wording, result)
    beneath_open_card = cards.draw(item, result, request.original)
    st.caption(_about_scores(request, result))
    _actions(request, item)
    scores.offer_light_lineup()
    _alternatives(item, result)
    members.draw(result)
    _by_context(item, result)
    rating.draw(item, result)
    with st.expander("Add this item to a study"):
        to_study.choose()
        to_study.button("Add to the study", item)
    # Last, since it takes seconds.
    for filler in result.fillers:
        if beneath_open_card and filler.text == state.page().open_card:
            with beneath_open_card:
                why.draw(request.wording, result, filler)


def _notes(request: Request, result: Result) -> None:
    with st.container():
        for warning in result.warnings():
            style.notice(warning, "warning")
        if touching_note(request.wording.text):
            st.button("Add the space", on_click=state.space_the_blank)
        if hint := fillers_hint(join_fillers(request.fillers)):
            style.notice(hint, "warning")
            st.button("Split at the commas", on_click=state.split_fillers_at_commas)


def _about_scores(request: Request, result: Result) -> str:
    scale = "Scores run from 1 to 5. They judge" if result.weights else "The ranks judge"
    which = "the other" if request.fillers else "these"
    suggested = f" The language model suggested {which} fillers." * request.needs_suggestions
    return f"{scale} how a step reads, **not whether it is true or safe**.{suggested}"


def _actions(request: Request, item: Item) -> None:
    with st.container(horizontal=True, gap="medium"):
        wants_more = st.button(
            "Suggest more fillers",
            icon=":material/lightbulb:",
            type="tertiary",
            disabled=len(item.fillers) >= MAX_FILLERS,
        )
        st.button(
            "Pin this wording",
            icon=":material/push_pin:",
            type="tertiary",
            help="Keep these scores, change the text, and see the difference.",
            disabled=request.pinned == request.wording,
            key=components.to_answer("pin"),
            on_click=state.pin,
            args=(item.fillers,),
        )
        if request.original is not None:
            st.button(
                "Choose another place",
                icon=":material/undo:",
                type="tertiary",
                key=components.to_answer("another-place"),
                on_click=state.rewrite,
                args=(fill_in(request.wording.text, request.original),),
            )
    with st.container():
        if wants_more:
            _suggest_more(request, item)


def _suggest_more(request: Request, item: Item) -> None:
    if more := scores.with_suggestions(request.wording, item.fillers)[len(item.fillers) :]:
        state.add_fillers(item.fillers, more)
        st.rerun()
    style.notice("The language model has no further suggestion.")


def _alternatives(item: Item, result: Result) -> None:
    st.subheader("What the language model would write")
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
                on_click=state.add_fillers,
                args=(item.fillers, [one.text]),
            )
    st.caption(
        "Its five likeliest single words. Click one to add it as a filler."
        if result.alternatives
        else "None of the models that answered proposes words."
    )


def _by_context(item: Item, result: Result) -> None:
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
            style.chart(charts.by_context(results))
