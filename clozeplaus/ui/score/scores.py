"""The page's calls to the chosen models, each made once."""

import time

import streamlit as st

from clozeplaus import scoring
from clozeplaus.items import Item
from clozeplaus.models import table
from clozeplaus.progress import Progress
from clozeplaus.results import Result
from clozeplaus.ui.score import memory, state

SLOW_SECONDS = 1.0


def of(item: Item) -> Result:
    models = state.chosen_models()

    def score(progress: Progress) -> Result:
        start = time.perf_counter()
        [result] = scoring.score_items([item], models, progress=progress)
        if time.perf_counter() - start > SLOW_SECONDS:
            state.page().slow_models = models
        return result

    return memory.remembered(("score", item, *models), score)


def offer_light_lineup() -> None:
    """Once scoring has been slow with a member that the light line-up does without."""
    models, default, light = state.chosen_models(), table.lineup("default"), table.lineup("light")
    heavy = set(default) - set(light)
    with st.container(horizontal=True, vertical_alignment="center"):
        if state.page().slow_models == models and heavy & set(models):
            st.caption("Scoring took over a second. Smaller models are quicker, and less exact.")
            own = [name for name in models if name not in (*default, *light)]
            st.button("Use the light line-up", on_click=state.choose_models, args=([*light, *own],))
