"""The Links tab: personal invites, and the open link for crowd platforms."""

from functools import partial
from urllib.parse import urlsplit

import pandas as pd
import streamlit as st

from clozeplaus.store.records import Study
from clozeplaus.studies import exports, raters
from clozeplaus.studies.data import StudyData
from clozeplaus.ui import server
from clozeplaus.ui.studies import actions
from clozeplaus.ui.style import notice


def show(study: StudyData) -> None:
    address = (st.context.url or "").rstrip("/").removesuffix("/studies")
    if urlsplit(address).hostname in server.LOCAL_HOSTS + server.EVERY_ADDRESS:
        notice(
            "These links work only on this machine. For raters elsewhere, start the app with "
            "“clozeplaus --host 0.0.0.0” and open this page at an address that they can reach."
        )
    _personal(study.study, address)
    _open(study.study, address)


def _personal(study: Study, address: str) -> None:
    st.markdown("#### Personal links")
    with st.form(actions.fresh("invite"), border=False):
        names = st.text_area("Raters’ names, one a line", height=90, width=420)
        if st.form_submit_button("Make links", type="primary"):
            actions.run(lambda: raters.invite_all(study.name, names.splitlines()), "Links made.")
    admitted = [one for one in raters.list_raters(study.name) if one.token or one.by_open_link]
    links = [
        (one.name, raters.link(address, raters.INVITE, one.token)) for one in admitted if one.token
    ]
    if links:
        table = pd.DataFrame(links, columns=["rater", "link"])
        with st.container(height=360 if len(links) > 6 else "content", border=False, gap="xsmall"):
            for name, link in links:
                with st.container(horizontal=True, vertical_alignment="center"):
                    st.text(name, width=140)
                    st.code(link, language=None)
        st.download_button(
            "Download all links",
            partial(exports.table, table, ".csv"),
            "links.csv",
            icon=":material/download:",
        )
    if admitted:
        with st.container(horizontal=True, vertical_alignment="bottom"):
            chosen = st.selectbox(
                "End a rater’s access",
                [one.name for one in admitted],
                index=None,
                width=280,
                help="Their ratings still count. Inviting them again makes a new link.",
                key=actions.fresh("revoke"),
            )
            pressed = st.button("Revoke", disabled=chosen is None)
        if pressed and chosen:
            actions.run(lambda: raters.revoke(study.name, chosen), "Access ended.")


def _open(study: Study, address: str) -> None:
    st.markdown("#### One open link, for a crowd platform")
    st.write(
        "Anybody with this link can rate. It takes the participant’s id from `PROLIFIC_PID` or "
        "`workerId` in the address, or else asks for it, and it ends on a completion code."
    )
    if study.open_token is None:
        if st.button("Make the open link"):
            actions.run(lambda: raters.open_link(study.name), "The link is open.")
        return
    st.code(raters.link(address, raters.OPEN, study.open_token), language=None)
    st.text(f"Completion code: {study.completion_code or 'none'} (change it under Settings)")
    if st.button("Close the open link"):
        actions.run(lambda: raters.close_link(study.name), "The link is closed.")
