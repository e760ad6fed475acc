"""The Links tab: personal invites, and the open link for crowd platforms."""

from functools import partial
from urllib.parse import urlsplit

import pandas as pd
import streamlit as st

from clozeplaus import study_rules
from clozeplaus.errors import InputError
from clozeplaus.store.records import Study
from clozeplaus.studies import prolific, raters
from clozeplaus.study_rules import StudyStatus
from clozeplaus.ui import server
from clozeplaus.ui.studies import page
from clozeplaus.ui.style import notice

_NOTES = "invite-notes"


def show(study: Study) -> None:
    base = page.address()
    if urlsplit(base).hostname in server.LOCAL_HOSTS + server.EVERY_ADDRESS:
        notice(
            "These links work only on this machine. For raters elsewhere, start the app with "
            "“clozeplaus --host 0.0.0.0” and open this page at an address that they can reach."
        )
    if study.status is not StudyStatus.OPEN:
        notice(f"Status: {study.status}. Nobody can rate until you set it to Open.", "warning")
    _personal(study, base)
    _open(study, base)


def _personal(study: Study, base: str) -> None:
    st.markdown("#### Personal links")
    with st.form(page.fresh("invite"), border=False):
        names = st.text_area("Raters’ names, one a line", height=90, width=420)
        if st.form_submit_button("Make links", type="primary"):
            page.run(lambda: _invite(study, names.splitlines()), "Links made.")
    for note in st.session_state.pop(_NOTES, ()):
        notice(note)
    admitted = [one for one in raters.list_raters(study) if one.token or one.by_open_link]
    links = [
        (one.name, raters.link(base, raters.INVITE, one.token)) for one in admitted if one.token
    ]
    if links:
        table = pd.DataFrame(links, columns=["rater", "link"])
        with st.container(height=360 if len(links) > 6 else "content", border=False, gap="xsmall"):
            for name, link in links:
                with st.container(horizontal=True, vertical_alignment="center"):
                    st.text(name, width=140)
                    st.code(link, language=None)
        page.download_table("Download all links", lambda: table, "links.csv")
    if admitted:
        with st.container(horizontal=True, vertical_alignment="bottom"):
            chosen = st.selectbox(
                "End a rater’s access",
                [one.name for one in admitted],
                index=None,
                width=280,
                help="Their ratings still count. Inviting them again makes a new link.",
                key=page.fresh("revoke"),
            )
            pressed = st.button("Revoke", disabled=chosen is None)
        if pressed and chosen:
            page.run(lambda: raters.revoke(study, chosen), "Access ended.")


def _invite(study: Study, names: list[str]) -> None:
    notes = raters.invite_notes(study, names)
    raters.invite_all(study, names)
    st.session_state[_NOTES] = notes


def _open(study: Study, base: str) -> None:
    st.markdown("#### One open link, for a crowd")
    st.write(
        "Anybody with this link can rate. It asks for a participant id unless the address has "
        "one, and it ends on a completion code."
    )
    if study.open_token is None:
        if st.button("Make the open link"):
            page.run(lambda: raters.open_link(study), "The link is open.")
    else:
        st.code(raters.link(base, raters.OPEN, study.open_token), language=None)
        st.text(f"Completion code: {study.completion_code or 'none'} (change it under Settings)")
        if study.cap is None:
            notice(
                "The study has no cap, so the first few arrivals can take every item.", "warning"
            )
        if st.button("Close the open link"):
            page.run(lambda: raters.close_link(study), "The link is closed.")
    with st.expander("Run it on Prolific", key="prolific"):
        _prolific(study, base)


def _prolific(study: Study, base: str) -> None:
    ready = prolific.is_set_up(study)
    with st.form(page.fresh("prolific"), border=False, width=420):
        cap = st.number_input(
            "Items for each participant",
            1,
            study_rules.MAX_NUMBER,
            study.cap or prolific.DEFAULT_CAP,
            help="Everybody gets at most this much work, so that the first arrivals leave some.",
        )
        code = st.text_input("Prolific’s completion code", study.completion_code if ready else "")
        if st.form_submit_button("Set up for Prolific"):
            page.run(lambda: prolific.set_up(study, cap, code), "Set up for Prolific.")
    if ready and study.open_token:
        st.write(
            "Give Prolific this as the study’s address, and ask for at least "
            f"**{prolific.places(study):,} participants**. Those who finish are sent back to "
            "Prolific with the code. The hand-off has not been tried on Prolific itself, so run "
            "its preview first."
        )
        st.code(prolific.link(base, study.open_token), language=None, wrap_lines=True)
    if study.open_token or ready:
        _drop_returned(study)


def _drop_returned(study: Study) -> None:
    upload = st.file_uploader(
        "Drop returned and rejected submissions: Prolific’s export of demographic data",
        key=page.fresh("prolific-export"),
        help="Those participants are excluded, and their items go to their replacements.",
    )
    if upload is None:
        return
    drop = partial(prolific.drop_returned, study, upload.getvalue(), upload.name)
    try:
        plan = drop(dry_run=True)
    except InputError as error:
        notice(str(error), "error")
        return
    st.text(f"What this will do: {plan}" if plan.changes else "Nobody is left to drop.")
    if plan.changes and st.button("Drop them", type="primary"):
        page.run(drop)
