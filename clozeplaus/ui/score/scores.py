"""The page's calls to the chosen models, each made once."""

import time
from collections.abc import Callable, Hashable, Sequence
from typing import TypeVar, cast

import streamlit as st

from clozeplaus import scoring
from clozeplaus.clarify.suggestions import suggest
from clozeplaus.items import MAX_FILLERS, Item
from clozeplaus.models import table
from clozeplaus.progress import Progress
from clozeplaus.results import Result
from clozeplaus.ui.score import state
from clozeplaus.ui.score.request import Wording
from clozeplaus.ui.waiting import progress_bar

T = TypeVar("T")

SLOW_SECONDS = 1.0
_SUGGESTED = 5
_KEPT = 40


def remembered(key: Hashable, work: Callable[[Progress], T]) -> T:
    """Do `work` under a progress bar, unless its answer is known."""
    answers = state.page().answers
    # The bar keeps its place on every run, or all that follows would shift and show twice.
    with progress_bar() as progress:
        if key not in answers:
            answers[key] = work(progress)
    answers[key] = answers.pop(key)
    if len(answers) > _KEPT:
        del answers[next(iter(answers))]
    return cast(T, answers[key])


def knows(key: Hashable) -> bool:
    return key in state.page().answers


def of(item: Item) -> Result:
    models = state.chosen_models()

    def score(progress: Progress) -> Result:
        start = time.perf_counter()
        [result] = scoring.score_items([item], models, progress=progress)
        if time.perf_counter() - start > SLOW_SECONDS:
            state.page().slow_models = models
        return result

    return remembered(("score", item, *models), score)


def with_suggestions(wording: Wording, given: Sequence[str]) -> list[str]:
    """The `given` fillers, then up to five suggested ones that are not among them."""
    models = state.chosen_models()
    count = min(len(given) + _SUGGESTED, MAX_FILLERS)

    def find(progress: Progress) -> Result:
        progress("Thinking of fillers", 0, 1)
        return suggest(
            wording.text, **wording.context, models=models, count=count, progress=progress
        )

    found = remembered(("suggest", wording, count, *models), find)
    known = {filler.casefold() for filler in given}
    new = [one.text for one in found.fillers if one.text.casefold() not in known]
    return [*given, *new][:count]


def offer_light_lineup() -> None:
    """Once scoring has been slow with a member that the light line-up does without."""
    models, default, light = state.chosen_models(), table.lineup("default"), table.lineup("light")
    heavy = set(default) - set(light)
    with st.container(horizontal=True, vertical_alignment="center"):
        if state.page().slow_models == models and heavy & set(models):
            st.caption("Scoring took over a second. Smaller models are quicker, and less exact.")
            own = [name for name in models if name not in (*default, *light)]
            st.button("Use the light line-up", on_click=state.choose_models, args=([*light, *own],))
