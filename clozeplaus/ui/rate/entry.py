"""Who is rating. The address alone tells, so a refresh or a second tab loses nothing."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from clozeplaus import site_files
from clozeplaus.errors import InputError
from clozeplaus.store.records import Rater, Study
from clozeplaus.studies import manage, raters
from clozeplaus.ui import access
from clozeplaus.ui.style import notice

Identify = Callable[[], tuple[Study, Rater]]


def from_address() -> Identify | None:
    """How to find this visit's study and rater; None, after asking for what is missing."""
    query = st.query_params
    if raters.INVITE in query:
        return partial(raters.invited, query[raters.INVITE])
    if raters.OPEN in query:
        ids = (query.get(name, "").strip() for name in raters.PARTICIPANT_PARAMETERS)
        # A platform's placeholder, left unfilled, would make one rater of everybody.
        if participant_id := next((one for one in ids if one and "{" not in one), None):
            return partial(raters.participant, query[raters.OPEN], participant_id)
        _ask_participant(query[raters.OPEN])
    elif access.is_lead():
        _ask_lead()
    else:
        st.title("Rate")
        st.write("To rate, open the link that the study’s lead sent you.")
        st.page_link(site_files.page("studies"), label="Sign in as the lead", icon=":material/key:")
    return None


def _ask_participant(token: str) -> None:
    raters.opened(token)
    st.title("Rate")
    with st.form("participant"):
        name = st.text_input("Your participant ID", help="Use the same one when you come back.")
        if st.form_submit_button("Start rating", type="primary"):
            try:
                raters.participant(token, name)
            except InputError as error:
                notice(str(error), "error")
            else:
                st.query_params[raters.PARTICIPANT_PARAMETERS[-1]] = name.strip()
                st.rerun()


def _ask_lead() -> None:
    st.title("Rate")
    names = [study.name for study in reversed(manage.list_studies())]
    if not names:
        st.write("There is nothing to rate yet. Create a study and give it some items.")
        if st.button("Create a study", type="primary"):
            st.switch_page(site_files.page("studies"))
        return
    st.write("Rate one filler at a time, with no score in sight. One key press is enough.")
    with st.form("rater"):
        study = st.selectbox("Study", names)
        name = st.text_input("Your name", help="The same name continues where you left off.")
        if st.form_submit_button("Start rating", type="primary"):
            access.require_lead()
            try:
                st.query_params[raters.INVITE] = raters.invite(study, name)
            except InputError as error:
                notice(str(error), "error")
            else:
                # Whatever they go on to see on the Score page is then no longer blind to them.
                st.session_state["score.known_rater"] = name
                st.rerun()
    st.caption("Other people rate through their own links, which you make on the Studies page.")
