"""The rating card: one element that holds the text and its buttons.

The page only tells it which link it was opened by. From then on it talks to route.py, so it works
on while Streamlit's own connection is down. Its scripts set all text as text.
"""

from functools import cache
from pathlib import Path
from typing import Any

import streamlit as st

from clozeplaus.studies.rating_card.messages import Link
from clozeplaus.ui import access

_HERE = Path(__file__).parent
_SCRIPTS = ("outbox.js", "drawing.js", "card.js")
# The card says for itself when the server is away, so Streamlit neither fades it nor reports it.
_PAGE_STYLE = """<style>
.stElementContainer:has(.stBidiComponent) { opacity: 1 !important; transition: none !important }
[data-testid="stStatusWidget"], [data-testid="stConnectionStatus"] { display: none !important }
</style>"""
# For a rater, the page's head holds nothing and would take room on a phone.
_RATER_STYLE = """<style>
[data-testid="stHeader"] { display: none !important }
.stMain .stMainBlockContainer { padding-top: 1rem }
</style>"""


def show(link: Link) -> None:
    st.html(_PAGE_STYLE if access.is_lead() else _PAGE_STYLE + _RATER_STYLE)
    card = st.components.v2.component("rating_card", **_sources())
    card(key="rating-card", data=link.model_dump(exclude_defaults=True))


@cache
def _sources() -> dict[str, Any]:
    def read(name: str) -> str:
        return (_HERE / name).read_text("utf-8")

    return {"html": read("card.html"), "css": read("card.css"), "js": "".join(map(read, _SCRIPTS))}
