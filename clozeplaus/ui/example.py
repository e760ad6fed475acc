"""What an empty Compare or Studies page offers to look at."""

import streamlit as st

from clozeplaus import site_files
from clozeplaus.errors import ClozeplausError
from clozeplaus.studies import examples
from clozeplaus.ui import access
from clozeplaus.ui.studies import page
from clozeplaus.ui.style import notice
from clozeplaus.ui.waiting import progress_bar


def offer() -> None:
    """Two buttons. Each makes a study and opens it on Compare."""
    with st.container(horizontal=True):
        simulated = st.button(
            "See an example", type="primary", help="Our 30 example items, with simulated raters."
        )
        real = st.button(
            "Compare with real ratings",
            help=f"Downloads CLAIRE (3 MB), and scores {examples.CLAIRE_ITEMS} items of its test "
            "split, which its crowd workers rated.",
        )
    if not (simulated or real):
        return
    access.require_lead()
    try:
        with progress_bar() as progress:
            study = examples.simulated() if simulated else examples.claire_sample("", progress)
    except ClozeplausError as error:
        notice(str(error), "error")
        return
    page.remember_study(study.name)
    st.switch_page(site_files.page("compare"), query_params={"study": study.name})
