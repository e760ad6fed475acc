"""The Rate page: who is rating, and their card, one element that holds the text and its buttons.

The address alone says who is rating, so a refresh or a second tab loses nothing. The page only
tells the card its link. From then on the card talks to route.py, so it works on while Streamlit's
own connection is down. Its scripts set all text as text.
"""

from functools import cache
from pathlib import Path
from typing import Any

import streamlit as st

from clozeplaus import site_files
from clozeplaus.errors import InputError
from clozeplaus.studies import manage, raters
from clozeplaus.studies.rate import admission
from clozeplaus.studies.rate.messages import Link
from clozeplaus.ui import access
from clozeplaus.ui.style import notice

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


def link_in_address() -> Link | None:
    query = st.query_params
    prolific: dict[str, Any] = {
        "prolific_study": query.get("STUDY_ID", ""),
        "prolific_session": query.get("SESSION_ID", ""),
    }
    if raters.PREVIEW in query:
        access.require_lead()
        return Link(preview=query[raters.PREVIEW])
    if raters.INVITE in query:
        return Link(invite=query[raters.INVITE], **prolific)
    if raters.OPEN not in query:
        return None
    token, key = query[raters.OPEN], query.get("key", "")
    if admission.is_token(key):  # the card put it there, with the id that was typed
        typed = query.get("participant", "")
        return Link(open=token, participant=typed, typed=True, key=key, **prolific)
    ids = (query.get(name, "").strip() for name in raters.PARTICIPANT_PARAMETERS)
    given = next((one for one in ids if one and not admission.is_placeholder(one)), "")
    return Link(open=token, participant=given, **prolific)


def show(link: Link) -> None:
    st.html(_PAGE_STYLE if access.is_lead() else _PAGE_STYLE + _RATER_STYLE)
    card = st.components.v2.component("rating_card", **sources())
    card(key="rating-card", data=link.model_dump(exclude_defaults=True))


@cache
def sources() -> dict[str, Any]:
    """The card's `html`, `css` and `js`. With the script's `mount` it works without Streamlit."""

    def read(name: str) -> str:
        return (_HERE / name).read_text("utf-8")

    return {"html": read("card.html"), "css": read("card.css"), "js": "".join(map(read, _SCRIPTS))}


def ask_for_link() -> None:
    """For a visit with no link. The lead can make one here."""
    if not access.is_lead():
        st.write("To rate in a study, open the link that its lead sent you.")
        st.page_link(site_files.page("studies"), label="Sign in as the lead", icon=":material/key:")
        return
    names = [study.name for study in reversed(manage.list_studies())]
    if not names:
        st.write("To have your own items rated, create a study.")
        if st.button("Create a study"):
            st.switch_page(site_files.page("studies"))
        return
    st.write("Rate one filler at a time, with no score in sight. One key press is enough.")
    with st.form("rater"):
        study = st.selectbox("Study", names)
        name = st.text_input("Your name", help="The same name continues where you left off.")
        if st.form_submit_button("Start rating", type="primary"):
            access.require_lead()
            try:
                st.query_params[raters.INVITE] = raters.invite(manage.find(study), name)
            except InputError as error:
                notice(str(error), "error")
            else:
                # Whatever they go on to see on the Score page is then no longer blind to them.
                st.session_state["score.known_rater"] = name
                st.rerun()
    st.caption("Other people rate through their own links, which you make on the Studies page.")
