"""The page's style sheet, and the scripts for which Streamlit has no widget."""

import hashlib
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

import streamlit as st

_FOLDER = Path(__file__).parent


def load_style() -> None:
    st.html(_FOLDER / "score.css")


def draw(
    name: str, identity: object, data: Mapping[str, Any], on_choice: Callable[[Any], None]
) -> None:
    """Draw `name`.js with `data`. A choice made on one of another `identity` is not delivered."""
    key = f"score-{name}-{digest(identity)}"

    def deliver() -> None:
        if (choice := st.session_state[key].get("choice")) is not None:
            on_choice(choice)

    component = st.components.v2.component(f"score_{name}", js=_script(name), isolate_styles=False)
    component(key=key, data=data, on_choice_change=deliver)


def to_answer(name: str) -> str:
    """The key of a button that scrolls to the top of the answer, as form.js arranges."""
    return f"score-to-answer-{name}"


def digest(identity: object) -> str:
    """For a widget's key, in which users' text has no place."""
    return hashlib.sha256(ascii(identity).encode()).hexdigest()[:12]


@cache
def _script(name: str) -> str:
    return (_FOLDER / f"{name}.js").read_text("utf-8")
