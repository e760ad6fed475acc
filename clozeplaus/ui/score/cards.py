"""The ranked cards: their headline, whose scores they show, and why an open one got its score."""

import re
from dataclasses import replace
from html import escape

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from clozeplaus.errors import ClozeplausError
from clozeplaus.explanation import LEAST_EFFECT, PROGRESS_LABEL, Explainer, Explanation
from clozeplaus.items import BLANK, IMPLAUSIBLE_UP_TO, PLAUSIBLE_FROM, Item, Verdict
from clozeplaus.phrases import listed
from clozeplaus.results import ENSEMBLE, FillerResult, Result, format_raw, format_score
from clozeplaus.text.blanks import BLANK_SPELLINGS, fill_in
from clozeplaus.ui import style
from clozeplaus.ui.score import scores, state, widgets
from clozeplaus.ui.score.request import Wording

# An effect of this size, in points of score, gets the darkest shade.
_FULL_SHADE = 1.5
_LONGEST_WHOLE = 100


def draw(item: Item, result: Result, original: str | None) -> DeltaGenerator | None:
    """Returns the place beneath the open card, to be filled when the rest of the page is drawn."""
    beneath = None
    with st.container(gap="xxsmall"):
        for filler in result.ranked():
            with st.container(gap="xxsmall"):
                _card(item, result, filler, original)
                if filler.text == state.page().open_card:
                    beneath = st.container(border=True)
    return beneath


def plain_html(item: Item, filler: FillerResult) -> str:
    """A card that does not open."""
    return f'<div class="cp-row" style="--tint:{_tint(filler)}">{_content(item, filler, "")}</div>'


def key_html(result: Result) -> str:
    """Who answered, how to read the dots, and what the cards do not say."""
    caveat = "how a step reads, <b>not whether it is true or safe</b>."
    if not result.answered_by:
        return f"These ranks judge {caveat}"
    who = "the ensemble" if result.answered_by == ENSEMBLE else escape(result.answered_by)
    dots = escape(_about_dots(result))
    return f"Scores from 1 to 5 by <b>{who}</b>.{dots} Scores judge {caveat}"


def headline(result: Result, original: str | None = None) -> str:
    """The answer in one sentence. Fillers whose cards show the same score are tied."""
    ranked = result.ranked()
    best = [filler for filler in ranked if standing(filler) == standing(ranked[0])]
    names = _named([filler.text for filler in best])
    verdict = ranked[0].verdict
    if verdict is None:
        return _of_ranking(ranked, best, names)
    if len(ranked) == 1:
        return f"{names} is {verdict.lower()} here."
    fitting = sum(filler.verdict is Verdict.PLAUSIBLE for filler in ranked)
    if not fitting:
        return f"None is plausible; {names} {'comes' if len(best) == 1 else 'come'} closest."
    count = f"{fitting} of {len(ranked)} {'is' if fitting == 1 else 'are'} plausible"
    if original and original in (filler.text for filler in ranked):
        if original in (filler.text for filler in best):
            return f"Nothing beats the original “{original}”; {count}."
        return f"{names} {'beats' if len(best) == 1 else 'beat'} the original; {count}."
    return f"{names} {'fits best' if len(best) == 1 else 'fit equally well'}; {count}."


def standing(filler: FillerResult) -> str:
    """The one number on a card: the score, or with no score the first model's rank."""
    if filler.score is not None:
        return format_score(filler.score)
    rank = next(iter(filler.models.values())).rank
    return "–" if rank is None else f"#{rank}"


def _of_ranking(ranked: list[FillerResult], best: list[FillerResult], names: str) -> str:
    model, first = next(iter(ranked[0].models.items()))
    if first.rank is None:
        return "The model gave no answer that could be read."
    if len(ranked) == 1:
        return "This model only ranks fillers. Add another to compare with."
    whose = f" by {model}" if len(ranked[0].models) > 1 else ""
    return f"{names} {'ranks first' if len(best) == 1 else 'share first place'}{whose}."


def _named(texts: list[str]) -> str:
    if len(texts) > 3:
        return f"“{texts[0]}” and {len(texts) - 1} others"
    return listed([f"“{text}”" for text in texts])


def _card(item: Item, result: Result, filler: FillerResult, original: str | None) -> None:
    tag = '<span class="cp-tag">original</span>' if filler.text == original else ""
    content = _content(_around_blank(item), filler, tag + _dots(result, filler))
    html = f'{content}<span class="cp-why">Why?</span>'
    data = {"html": html, "tint": _tint(filler), "open": filler.text == state.page().open_card}
    widgets.component("card", filler.text, data, lambda _: state.toggle_card(filler.text))


def _around_blank(item: Item) -> Item:
    """A long sentence on every card would push the ranking off the screen."""
    if len(item.sentence) <= _LONGEST_WHOLE:
        return item
    before, _, after = item.sentence.partition(BLANK)
    before = re.sub(r"^.{5,}\s(.{25,})$", r"… \1", before, flags=re.S)
    after = re.sub(r"^(.{25,}?)\s.{5,}$", r"\1 …", after, flags=re.S)
    return replace(item, sentence=before + BLANK + after)


def _content(item: Item, filler: FillerResult, beside: str) -> str:
    if filler.verdict:
        label = f"{style.SIGNS[filler.verdict]} {filler.verdict}"
    else:
        name, first = next(iter(filler.models.items()))
        label = f"{name.partition(':')[0]} {format_raw(first.raw)}"
    return (
        f'<span class="cp-text">{style.sentence_html(item, filler.text)}</span>{beside}'
        f'<span class="cp-verdict">{escape(label)}</span>'
        f'<span class="cp-score">{standing(filler)}</span>'
    )


def _tint(filler: FillerResult) -> str:
    return style.COLOURS[filler.verdict or Verdict.NEUTRAL]


def _each_score(filler: FillerResult) -> dict[str, float]:
    own = filler.models.items()
    return {name: one.score for name, one in own if name != ENSEMBLE and one.score is not None}


def _dots(result: Result, filler: FillerResult) -> str:
    """Each model's score on a line from 1 to 5. Those that count are filled, and sized by share."""
    own = _each_score(filler)
    if len(own) < 2:
        return ""
    dots = "".join(
        f'<i class="{"cp-counted" * bool(share)}" style="--share:{share:.2f};left:'
        f'{(score - 1) / 4:.0%};color:{style.COLOURS[Verdict.of(score)]}"></i>'
        for share, score in sorted((result.weights.get(name, 0), own[name]) for name in own)
    )
    spoken = escape("\n".join(f"{name}: {format_score(one)}" for name, one in own.items()))
    return f'<span class="cp-dots" role="img" aria-label="{spoken}" title="{spoken}">{dots}</span>'


def _about_dots(result: Result) -> str:
    names = _each_score(result.fillers[0])
    if len(names) < 2:
        return ""
    sharing = [name for name in names if result.weights.get(name)]
    others = f", ○ {len(names) - len(sharing)} not counted" * (len(names) > len(sharing))
    by_text = {filler.text: _each_score(filler).values() for filler in result.ranked()}
    spreads = {
        text: max(own) - min(own)
        for text, own in by_text.items()
        if len(set(map(Verdict.of, own))) > 1
    }
    said = "give the same verdicts"
    if spreads:
        said = f"differ most on “{max(spreads, key=spreads.__getitem__)}”"
    return f" Each dot is a model (● {listed(sharing)}{others}); they {said}."


def draw_why(wording: Wording, result: Result, filler: FillerResult) -> None:
    """Beneath an open card: the words that moved its score, and how sure its verdict is."""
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
