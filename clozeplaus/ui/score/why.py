"""What an open card shows: the words that moved its score, and how sure its verdict is."""

from html import escape

import streamlit as st

from clozeplaus.errors import ClozeplausError
from clozeplaus.explanation import LEAST_EFFECT, PROGRESS_LABEL, Explainer, Explanation
from clozeplaus.items import IMPLAUSIBLE_UP_TO, PLAUSIBLE_FROM, Verdict
from clozeplaus.results import FillerResult, Result
from clozeplaus.text.blanks import BLANK_SPELLINGS, fill_in
from clozeplaus.ui import style
from clozeplaus.ui.score import scores, state, widgets
from clozeplaus.ui.score.request import Wording

# An effect of this size, in points of score, gets the darkest shade.
_FULL_SHADE = 1.5


def draw(wording: Wording, result: Result, filler: FillerResult) -> None:
    words = st.container()
    if filler.verdict:
        _odds(filler, filler.verdict)
    st.button(
        "Use this wording",
        key=widgets.to_answer("use"),
        on_click=state.rewrite,
        args=(fill_in(wording.text, filler.text),),
    )
    with words:
        try:
            _words(wording, result, filler.text)
        except ClozeplausError as error:
            style.notice(str(error), "warning")


def _words(wording: Wording, result: Result, filler: str) -> None:
    """Shaded as they are tried. The work is kept, so a click elsewhere only interrupts it."""
    key = ("why", wording, *(one.text for one in result.fillers), *result.versions.items())
    explainer = scores.remembered(key, lambda _: Explainer(wording.texts, result))
    summary, shaded = st.empty(), st.empty()
    st.caption(
        "Each word is left out in turn. Blue words with a solid line raise the score; "
        "orange words with a dotted line lower it."
    )
    while True:
        found = explainer.of(filler)
        shaded.html(_shaded(wording, filler, found))
        if explainer.done == explainer.total:
            break
        count = f"{PROGRESS_LABEL}: {explainer.done} of {explainer.total}"
        summary.progress(explainer.done / explainer.total, count)
        explainer.advance()
    summary.html(f'<span class="cp-summary">{escape(found.summary())}</span>')


def _shaded(wording: Wording, filler: str, found: Explanation) -> str:
    parts = {}
    for field, text in wording.texts.items():
        marked = [
            (word.start, word.end, _shade(word.text, effect))
            for word, effect in found.effects.items()
            if word.field == field and abs(effect) >= LEAST_EFFECT
        ]
        if field == "text":
            boxed = f'<b class="cp-filler">{escape(filler)}</b>'
            marked += [(*blank.span(), boxed) for blank in BLANK_SPELLINGS.finditer(text)]
        parts[field] = style.with_markup(text, marked)
    heading = " › ".join(parts[field] for field in ("title", "section") if field in parts)
    body = " ".join(parts[field] for field in ("previous", "text", "following") if field in parts)
    return f'<div class="cp-shaded">{f"<b>{heading}</b><br>" if heading else ""}{body}</div>'


def _shade(word: str, effect: float) -> str:
    verb, verdict = ("raises", Verdict.PLAUSIBLE) if effect > 0 else ("lowers", Verdict.IMPLAUSIBLE)
    opacity = round(255 * (0.1 + 0.45 * min(abs(effect) / _FULL_SHADE, 1)))
    return (
        f'<span class="cp-{verb}" style="background:{style.COLOURS[verdict]}{opacity:02x}" '
        f'title="{verb} the score by {abs(effect):.1f}">{escape(word)}</span>'
    )


def _odds(filler: FillerResult, verdict: Verdict) -> None:
    odds = filler.probabilities
    spoken = ", ".join(f"{one.lower()} {odds[one]:.0%}" for one in Verdict)
    bar = "".join(
        f'<span style="width:{odds[one]:.1%};background:{style.COLOURS[one]}"></span>'
        for one in Verdict
    )
    st.html(f'The odds of what people would say: {spoken}.<div class="cp-odds">{bar}</div>')
    reason = (
        f"The verdict follows the score: implausible up to {IMPLAUSIBLE_UP_TO}, plausible from "
        f"{PLAUSIBLE_FROM:g}. The odds come from people’s ratings of fillers that scored alike."
    )
    if (likeliest := max(odds, key=odds.__getitem__)) is not verdict:
        reason += (
            f" Here {likeliest.lower()} is likelier than {verdict.lower()}, because the borders "
            "are set to give each verdict as often as people do, not to pick the likeliest."
        )
    st.caption(reason)
