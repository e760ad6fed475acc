"""Studies: who has rated what, who is careless, and how do I get the data out?"""

import streamlit as st

from clozeplaus.studies import data
from clozeplaus.ui import access, study_scoring
from clozeplaus.ui.studies import actions, items, links, overview, raters, rules, transfer

TABS = {
    "Raters": raters.show,
    "Items": items.show,
    "Links": links.show,
    "Export and import": transfer.show,
    "Settings": rules.show,
}

access.require_lead()
st.title("Studies", anchor=False)
if name := overview.choose():
    study = data.load(name, with_scores=False)
    with st.container():
        overview.show_standing(study)
        study_scoring.show(name)
    if st.session_state.get("tabs-of") != study.study.id or "tab" not in st.session_state:
        next_step = "Items" if not study.items else "Links" if study.raters.empty else "Raters"
        st.session_state.update({"tabs-of": study.study.id, "tab": next_step})
    tabs = st.tabs(list(TABS), key="tab", on_change="rerun")
    for tab, show in zip(tabs, TABS.values(), strict=True):
        if tab.open:
            with tab:
                show(study)
if access.needs_password():
    st.button("Sign out", type="tertiary", icon=":material/logout:", on_click=access.sign_out)
actions.show_outcome()
