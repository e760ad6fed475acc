"""The ranked cards, with the headline above them and the line that says whose scores they are."""

from html import escape

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from clozeplaus.items import Item, Verdict
from clozeplaus.phrases import listed
from clozeplaus.results import ENSEMBLE, FillerResult, Result, format_raw, format_score
from clozeplaus.ui import style
from clozeplaus.ui.score import state, widgets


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
    """Who answered, and how to read the dots."""
    if not result.answered_by:
        return "These ranks judge"
    who = "the ensemble" if result.answered_by == ENSEMBLE else result.answered_by
    return f"Scores from 1 to 5 by <b>{escape(who)}</b>.{_agreement(result)} Scores judge"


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
    html = f'{_content(item, filler, tag + _dots(result, filler))}<span class="cp-why">Why?</span>'
    data = {"html": html, "tint": _tint(filler), "open": filler.text == state.page().open_card}
    widgets.component("card", filler.text, data, lambda _: state.toggle_card(filler.text))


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
    scores = _each_score(filler)
    if len(scores) < 2:
        return ""
    dots = "".join(
        f'<i class="{"cp-counted" * bool(share)}" style="--share:{share:.2f};left:'
        f'{(score - 1) / 4:.0%};color:{style.COLOURS[Verdict.of(score)]}"></i>'
        for share, score in sorted((result.weights.get(name, 0), scores[name]) for name in scores)
    )
    spoken = escape("\n".join(f"{name}: {format_score(one)}" for name, one in scores.items()))
    return f'<span class="cp-dots" role="img" aria-label="{spoken}" title="{spoken}">{dots}</span>'


def _agreement(result: Result) -> str:
    scores = {filler.text: list(_each_score(filler).values()) for filler in result.ranked()}
    models = len(next(iter(scores.values())))
    if models < 2:
        return ""
    spreads = {
        text: max(own) - min(own)
        for text, own in scores.items()
        if len(set(map(Verdict.of, own))) > 1
    }
    said = "give the same verdicts"
    if spreads:
        said = f"differ most on “{escape(max(spreads, key=spreads.__getitem__))}”"
    uncounted = models > sum(map(bool, result.weights.values()))
    return f" The dots are {models} models{' (● counted, ○ not)' * uncounted}, which {said}."
