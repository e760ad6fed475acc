"""Studies: who has rated what, who is careless, and how do I get the data out?"""

from collections.abc import Callable

import streamlit as st

from clozeplaus.store.records import Study
from clozeplaus.studies.items import has_items
from clozeplaus.studies.raters import list_raters
from clozeplaus.ui import access
from clozeplaus.ui.studies import items, links, models, overview, page, raters, rules, transfer

TABS: dict[str, Callable[[Study], None]] = {
    "Raters": raters.show,
    "Items": items.show,
    "Links": links.show,
    "Models": models.show,
    "Export and import": transfer.show,
    "Settings": rules.show,
}

access.require_lead()
st.title("Studies", anchor=False)
if study := overview.choose():
    overview.show_standing(study)
    scoring = st.container()
    if "next-tab" in st.session_state:
        st.session_state["tab"] = st.session_state.pop("next-tab")
    elif st.session_state.get("tabs-of") != study.id or "tab" not in st.session_state:
        invited = "Raters" if list_raters(study) else "Links"
        st.session_state["tab"] = invited if has_items(study) else "Items"
    st.session_state["tabs-of"] = study.id
    tabs = st.tabs(list(TABS), key="tab", on_change="rerun")
    for tab, show in zip(tabs, TABS.values(), strict=True):
        if tab.open:
            with tab:
                show(study)
if access.needs_password():
    st.button("Sign out", type="tertiary", icon=":material/logout:", on_click=access.sign_out)
page.show_outcome()
page.show_dialog()
if study:
    with scoring:  # last, since counting a large study's scores takes seconds
        models.show_scoring(study)
