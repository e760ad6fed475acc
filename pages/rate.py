"""Rate: what do I rate next, and how far am I?"""

import streamlit as st

from clozeplaus.ui.rate import card
from clozeplaus.ui.room import starting

if link := card.link_in_address():
    card.show(link)
else:
    st.title("Rate")
    starting.offers()
    card.ask_for_link()
