"""The right half of the page: the context, the ranked cards, and then the detail."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from html import escape

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from clozeplaus import site_files
from clozeplaus.errors import ClozeplausError
from clozeplaus.items import MAX_FILLERS, Item, fillers_hint, join_fillers
from clozeplaus.preparation import touching_note
from clozeplaus.results import FillerResult, Result, format_score
from clozeplaus.text.blanks import fill_in
from clozeplaus.text.words import looks_english
from clozeplaus.ui import style, waiting
from clozeplaus.ui.room.starting import ON_SCORE
from clozeplaus.ui.score import cards, members, rating, scores, state, step, widgets
from clozeplaus.ui.score.request import Request, Wording

_CONTEXT_SHOWN = 160


def draw(request: Request) -> None:
    top = st.container()
    _context(request.wording)
    with top:
        if state.page().warning:
            style.notice(state.page().warning, "warning")
        if not request.wording.text.strip():
            style.notice("Paste an instruction, or choose an example, and press Score.")
            return
        if not looks_english(request.wording.text):
            style.notice(
                "This does not look like English, and the models read no other language.", "warning"
            )
        if not waiting.models_ready():
            return
    try:
        if request.wording.has_blank:
            _with_blank(request, top)
        else:
            step.draw(request, top)
    except ClozeplausError as error:
        with top:
            style.notice(str(error), "error")
    if state.is_too_long_for_a_link(request):
        st.caption("This text is too long for a link, so reloading the page will not reopen it.")


def _with_blank(request: Request, top: DeltaGenerator) -> None:
    with top:
        fillers: Sequence[str] = request.fillers
        if request.needs_suggestions:
            fillers = scores.with_suggestions(request.wording, fillers)
        item = request.wording.item(fillers)
        result = scores.of(item)
        style.headline(cards.headline(result, request.original))
    _notes(request, result)
    with st.container():
        if request.pinned:
            _pinned(request.pinned, request.wording, result)
    beneath_open_card = cards.draw(item, result, request.original)
    st.html(_about_scores(request, result))
    _actions(request, item)
    scores.offer_light_lineup()
    _alternatives(item, result)
    members.draw(result)
    members.by_context(item, result)
    rating.draw(item, result)
    st.session_state[ON_SCORE] = item
    with st.expander("Ask others: a study, or a room with phones"):
        rating.choose_study()
        rating.send_button("Add to the study", item)
        st.page_link(
            site_files.page("room"),
            query_params={"from": "score"},
            label="Let a room rate it",
            icon=":material/groups:",
        )
    # Last, since it takes seconds.
    for filler in result.fillers:
        if beneath_open_card and filler.text == state.page().open_card:
            with beneath_open_card:
                cards.draw_why(request.wording, result, filler)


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
    which = "the other" if request.fillers else "these"
    suggested = f" The language model suggested {which} fillers." * request.needs_suggestions
    return f'<p class="cp-key">{cards.key_html(result)}{suggested}</p>'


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
            key=widgets.to_answer("pin"),
            on_click=state.pin,
            args=(item.fillers,),
        )
        if request.original is not None:
            st.button(
                "Choose another place",
                icon=":material/undo:",
                type="tertiary",
                key=widgets.to_answer("another-place"),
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


def _context(wording: Wording) -> None:
    with st.container(horizontal=True, wrap=False, vertical_alignment="center"):
        change = state.change_context
        if wording.context:
            st.html(_context_html(wording), width="stretch")
            st.button("Clear context", type="tertiary", on_click=change, args=(wording.context, {}))
        elif left_behind := state.page().left_behind:
            st.caption("This is a new text, so it starts without the earlier context.")
            st.button("Keep it", type="tertiary", on_click=change, args=({}, left_behind))


def _context_html(wording: Wording) -> str:
    """Cut to a few lines."""
    heading = " › ".join(_start(text) for text in (wording.title, wording.section) if text.strip())
    lines = [f"<b>{escape(heading)}</b>"] if heading else []
    if before := wording.previous.strip():
        lines.append(
            f"Before: {'…' * (len(before) > _CONTEXT_SHOWN)}{escape(before[-_CONTEXT_SHOWN:])}"
        )
    if after := wording.following.strip():
        lines.append(f"After: {escape(_start(after))}")
    return f'<div class="cp-context">{"<br>".join(lines)}</div>'


def _start(text: str) -> str:
    return text[:_CONTEXT_SHOWN] + "…" * (len(text) > _CONTEXT_SHOWN)


def _pinned(pinned: Wording, present: Wording, result: Result) -> None:
    with st.container(border=True, gap="xsmall"):
        if pinned == present:
            st.write("**This wording is pinned.** Change the text and press Score to compare.")
        else:
            _beside_pinned(pinned, present, result)
        st.button("Unpin", on_click=state.unpin)


def _beside_pinned(pinned: Wording, present: Wording, result: Result) -> None:
    same_context = pinned.context == present.context
    for label, wording, other in (("Pinned", pinned, present), ("Now", present, pinned)):
        text = _with_changes_marked(wording.text, other.text)
        read_with = _context_html(wording) if wording.context else " <i>(with no context)</i>"
        st.html(f"<b>{label}:</b> {text}{'' if same_context else read_with}")
    if not same_context and pinned.text != present.text:
        style.notice(
            "The contexts differ too, so the difference is not the words’ alone.", "warning"
        )
    try:
        earlier = scores.of(pinned.item(filler.text for filler in result.fillers))
    except ClozeplausError as error:
        style.notice(f"The pinned wording cannot be scored. {error}", "error")
        return
    by_text = {filler.text: filler for filler in earlier.fillers}
    rows = "".join(_pinned_row(by_text[filler.text], filler) for filler in result.ranked())
    headings = "".join(f'<th scope="col">{one}</th>' for one in ("Pinned", "Now", "Difference"))
    st.html(f'<table class="cp-table cp-wordings"><tr><td></td>{headings}</tr>{rows}</table>')


def _with_changes_marked(text: str, other: str) -> str:
    own, others = (re.findall(r"\w+|\W", one) for one in (text, other))
    parts = []
    for change, start, end, _, _ in SequenceMatcher(None, own, others).get_opcodes():
        part = escape("".join(own[start:end]))
        parts.append(part if change == "equal" else f"<u><b>{part}</b></u>")
    return "".join(parts)


def _pinned_row(earlier: FillerResult, now: FillerResult) -> str:
    if earlier.score is None or now.score is None:
        ranks = cards.standing(earlier), cards.standing(now)
        cells = "<td>{}</td><td>{}</td>".format(*ranks)
        difference = "same rank" if ranks[0] == ranks[1] else "other rank"
    else:
        cells = style.score_cell(earlier.score) + style.score_cell(now.score)
        # Of the scores as shown, so that the row adds up.
        change = float(format_score(now.score)) - float(format_score(earlier.score))
        difference = f"{change:+.1f}".replace("-", "−") if change else "0.0"
    return f'<tr><th scope="row">{escape(now.text)}</th>{cells}<td>{difference}</td></tr>'
