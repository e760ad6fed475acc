"""A dialog that stays open until it is closed.

Streamlit closes a dialog at the next run of the page that does not call it again, so the open one
is kept in the session and `show` calls it at every run.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NoReturn

import streamlit as st

from clozeplaus.errors import ClozeplausError
from clozeplaus.ui import access
from clozeplaus.ui.style import notice

_KEY = "open-dialog"
Width = Literal["small", "medium", "large"]


@dataclass(frozen=True)
class _Dialog:
    title: str
    draw: Callable[[], None]
    width: Width
    page: str | None


def open_dialog(title: str, draw: Callable[[], None], width: Width = "small") -> NoReturn:
    """`title` is Markdown: no users' text."""
    st.session_state[_KEY] = _Dialog(title, draw, width, st.context.url)
    st.rerun()


def close() -> None:
    st.session_state.pop(_KEY, None)


def show() -> None:
    """Call it once in a page that opens dialogs."""
    dialog: _Dialog | None = st.session_state.get(_KEY)
    if dialog and dialog.page == st.context.url:
        st.dialog(dialog.title, width=dialog.width, on_dismiss=close)(_draw)(dialog)
    else:
        close()


def _draw(dialog: _Dialog) -> None:
    access.require_lead()
    try:
        dialog.draw()
    except ClozeplausError as error:  # such as when its study is deleted meanwhile
        notice(access.message_for(error), "error")
