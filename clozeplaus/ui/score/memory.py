"""The latest answers of a session, so that a click elsewhere on the page scores nothing again."""

from collections.abc import Callable, Hashable
from typing import TypeVar, cast

import streamlit as st

from clozeplaus.progress import Progress
from clozeplaus.ui.waiting import progress_bar

T = TypeVar("T")

_KEPT = 40


def remembered(key: Hashable, work: Callable[[Progress], T]) -> T:
    """Do `work` under a progress bar, unless its answer is known."""
    answers = _answers()
    # The bar keeps its place on every run, or all that follows would shift and show twice.
    with progress_bar() as progress:
        if key not in answers:
            answers[key] = work(progress)
    answers[key] = answers.pop(key)
    if len(answers) > _KEPT:
        del answers[next(iter(answers))]
    return cast(T, answers[key])


def knows(key: Hashable) -> bool:
    return key in _answers()


def forget() -> None:
    _answers().clear()


def _answers() -> dict[Hashable, object]:
    answers: dict[Hashable, object] = st.session_state.setdefault("score.answers", {})
    return answers
