# FORWARD: use clozeplaus.ui.rate.card (link_in_address, ask_for_link)
import streamlit as st

from clozeplaus.studies.rate.messages import Link
from clozeplaus.ui.rate import card


def from_address() -> Link | None:
    if link := card.link_in_address():
        return link
    st.title("Rate")
    card.ask_for_link()
    return None
