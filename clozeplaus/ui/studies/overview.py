"""Choosing or creating a study, and where it stands."""

import streamlit as st

from clozeplaus import study_rules
from clozeplaus.store.assignment.queue import EVERYBODY
from clozeplaus.store.records import Study
from clozeplaus.studies import manage, raters
from clozeplaus.study_rules import StudyStatus
from clozeplaus.ui import example
from clozeplaus.ui.studies import page, transfer


def choose() -> Study | None:
    if not manage.list_studies():
        page.choose_study()  # says so if the address names a study that is gone
        st.write(
            "A study is a set of items that people rate with no score in sight, so that you can "
            "tell which model agrees with them. Name your first one."
        )
        _creation_form()
        st.write("Or look around first:")
        example.offer()
        return None
    with st.container(horizontal=True, vertical_alignment="bottom"):
        study = page.choose_study()
        if study:
            _status(study)
        if st.button("New study", icon=":material/add:"):
            page.open_dialog("New study", _creation_form)
        if study:
            st.link_button(
                "Preview as a rater",
                raters.link(page.address(), raters.PREVIEW, raters.preview_token(study)),
                type="tertiary",
                icon=":material/visibility:",
                help="Opens the study as a rater meets it. Nothing that you do there is stored.",
            )
    return study


def _creation_form() -> None:
    def create() -> None:
        status = StudyStatus.DRAFT if draft else StudyStatus.OPEN
        page.remember_study(manage.create(name, raters_per_item=wanted, status=status).name)
        page.close_dialog()

    with st.form(page.fresh("create"), border=False, width=420):
        name = st.text_input("Name of the study")
        wanted = st.number_input(
            "Raters for each item",
            1,
            study_rules.MAX_NUMBER,
            study_rules.DEFAULT_RULES.raters_per_item,
        )
        draft = st.checkbox("Start as a draft, which nobody can rate yet")
        if st.form_submit_button("Create study", type="primary"):
            page.run(create, "Study created.")
    with st.expander("Or restore a study from its file", width=420):
        transfer.restore_form()


@page.live
def _status(study: Study) -> None:
    every = list(StudyStatus)
    status = st.selectbox(
        "Status",
        every,
        every.index(study.status),
        format_func=str.capitalize,
        width=130,
        key=f"status-{study.id}-{study.status}",
        help="Raters can work only while the study is open. You can change this at any time.",
    )
    if status is not study.status:
        page.run(lambda: manage.change(study, status=status), f"Status: {status}.")


@page.live
def show_standing(study: Study) -> None:
    far = page.recent(manage.completion, study)
    st.subheader(manage.headline(study, far), anchor=False)
    if study.raters_per_item >= EVERYBODY:
        st.caption(manage.so_far(far))
    elif far.filled:
        st.progress(far.filled / far.wanted, manage.so_far(far))
