"""The request that the Score page is answering."""

import streamlit as st

from clozeplaus import scoring
from clozeplaus.items import Item
from clozeplaus.ui.score import form


def chosen_models() -> list[str]:
    return scoring.members(st.session_state["score.sent"]["models"])


def open_item(item: Item) -> None:
    """A callback that shows `item` on the first tab."""
    form._send(form._fields_of(item), chosen_models())
