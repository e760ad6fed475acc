"""Who is rating. The address alone tells, so a refresh or a second tab loses nothing."""

from contextlib import suppress

import streamlit as st

from clozeplaus import site_files
from clozeplaus.errors import InputError
from clozeplaus.studies import admission, manage, raters
from clozeplaus.studies.rating_card.messages import Link
from clozeplaus.ui import access
from clozeplaus.ui.style import notice


def from_address() -> Link | None:
    """The link that this visit came by; None, after asking for what is missing."""
    query = st.query_params
    prolific = {
        "prolific_study": query.get("STUDY_ID", ""),
        "prolific_session": query.get("SESSION_ID", ""),
    }
    if raters.PREVIEW in query:
        access.require_lead()
        return Link(preview=query[raters.PREVIEW])
    if raters.INVITE in query:
        return Link(invite=query[raters.INVITE], **prolific)
    if raters.OPEN in query:
        ids = (query.get(name, "").strip() for name in raters.PARTICIPANT_PARAMETERS)
        participant_id = next((one for one in ids if one and not admission.is_placeholder(one)), "")
        if participant_id or not _link_works(query[raters.OPEN]):
            return Link(open=query[raters.OPEN], participant=participant_id, **prolific)
        _ask_participant(query[raters.OPEN])
    elif access.is_lead():
        _ask_lead()
    else:
        st.title("Rate")
        st.write("To rate, open the link that the study’s lead sent you.")
        st.page_link(site_files.page("studies"), label="Sign in as the lead", icon=":material/key:")
    return None


def _link_works(token: str) -> bool:
    """If not, the card says why."""
    try:
        raters.opened(token)
    except admission.DeadLinkError:
        return False
    return True


def _ask_participant(token: str) -> None:
    st.title("Rate")
    with st.form("participant"):
        name = st.text_input("Your participant ID", help="Use the same one when you come back.")
        if st.form_submit_button("Start rating", type="primary"):
            try:
                with suppress(admission.BusyError):  # the card waits for its turn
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
