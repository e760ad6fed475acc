"""The values in the form's widgets, which the page can replace while somebody is typing.

A browser sends all its widgets' values with every click, so a value that the server has just
replaced can come back. Replacing a value therefore gives its widget a new key.
"""

from typing import Any

import streamlit as st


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
