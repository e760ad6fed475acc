"""What Streamlit's widgets lack: values that the page can replace, and scripts of our own.

A browser sends all its widgets' values with every click, so a value that the server has just
replaced can come back. Replacing a value therefore gives its widget a new key.
"""

import hashlib
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

import streamlit as st

_FOLDER = Path(__file__).parent


def key(name: str) -> str:
    return f"score.{name}.{_stored(name)[0]}"


def get(name: str) -> Any:
    """Also the value to draw the widget with: Streamlit forgets it while another page is open."""
    edition, value = _stored(name)
    value = st.session_state.get(key(name), value)
    st.session_state[f"score.{name}"] = (edition, value)
    return value


def put(name: str, value: Any) -> None:
    if get(name) != value:
        st.session_state[f"score.{name}"] = (_stored(name)[0] + 1, value)


def _stored(name: str) -> tuple[int, Any]:
    edition, value = st.session_state.get(f"score.{name}", (0, None))
    return edition, value


def load_style() -> None:
    """Also form.js: inline, since a component's script would miss the first keys."""
    st.html(_FOLDER / "score.css")
    st.html(f"<script>{_script('form')}</script>", unsafe_allow_javascript=True)


def component(
    name: str, identity: object, data: Mapping[str, Any], on_choice: Callable[[Any], None]
) -> None:
    """Draw `name`.js with `data`. A choice made on one of another `identity` is not delivered."""
    key = f"score-{name}-{digest(identity)}"

    def deliver() -> None:
        if (choice := st.session_state[key].get("choice")) is not None:
            on_choice(choice)

    draw = st.components.v2.component(f"score_{name}", js=_script(name), isolate_styles=False)
    draw(key=key, data=data, on_choice_change=deliver)


def to_answer(name: str) -> str:
    """The key of a button that scrolls to the top of the answer, as form.js arranges."""
    return f"score-to-answer-{name}"


def digest(identity: object) -> str:
    """For a widget's key, in which users' text has no place."""
    return hashlib.sha256(ascii(identity).encode()).hexdigest()[:12]


@cache
def _script(name: str) -> str:
    return (_FOLDER / f"{name}.js").read_text("utf-8")
